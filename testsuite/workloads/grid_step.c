/* x86-64: interrupt the hook once at every instruction, by the trap flag.  The handler takes the
   arc being counted, then enough new arcs of grid.c to move the table.  */
#include "grid.h"
#include "workload.h"

#include <sys/syscall.h>
#include <ucontext.h>

enum {
    TRAP_FLAG = 0x100,
    STEPS = 300,
    NEW_ARCS = 600,
    WARMING_CALLS = 5000,
    HOT_STEPS = 80
};

static volatile long steps_left, interruptions;
static long interrupt_at;

/* A trap kills a thread that blocks it, so stepping must end before the mask changes.  */
static UNPROFILED int changes_mask(const greg_t *registers)
{
    const unsigned char *next = (const unsigned char *)registers[REG_RIP];
    return next[0] == 0x0f && next[1] == 0x05 && registers[REG_RAX] == SYS_rt_sigprocmask;
}

static UNPROFILED void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (steps_left-- > 0 && !changes_mask(registers))
        return;
    registers[REG_EFL] &= ~TRAP_FLAG;
    grid_callers[0](0, 1);
    grid_callers[1](0, NEW_ARCS);
    interruptions++;
}

static UNPROFILED void step_through_a_call(void)
{
    steps_left = interrupt_at;
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "cc", "memory");
    grid_callers[0](0, 1);
    steps_left = 0;
    __asm__ volatile("nop; nop" ::: "memory");
}

static UNPROFILED void *on_new_arc(void *unused)
{
    step_through_a_call();
    return unused;
}

static UNPROFILED void *on_known_arc(void *unused)
{
    grid_callers[0](0, 1);
    step_through_a_call();
    return unused;
}

/* By now the arcs are in the thread's front table.  */
static UNPROFILED void *on_hot_arc(void *unused)
{
    for (int i = 0; i < WARMING_CALLS; i++)
        grid_callers[0](0, 1);
    step_through_a_call();
    return unused;
}

int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    for (interrupt_at = 0; interrupt_at < STEPS; interrupt_at++) {
        run_threads(1, on_new_arc);
        run_threads(1, on_known_arc);
    }
    for (interrupt_at = 0; interrupt_at < HOT_STEPS; interrupt_at++)
        run_threads(1, on_hot_arc);
    CHECK(interruptions == 2 * STEPS + HOT_STEPS);
    printf("shared_arc %d\nnew_arc %ld\n", 5 * STEPS + (WARMING_CALLS + 2) * HOT_STEPS,
           interruptions);
    return 0;
}
