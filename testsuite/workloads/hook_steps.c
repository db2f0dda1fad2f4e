/* x86-64: follow calls of the -pg hook with the trap flag.  Prints the instructions that a new arc
   takes, a hot one, and a second target of a hot call site.  No register may change in any.  */
#include "workload.h"

#include <ucontext.h>

enum {
    TRAP_FLAG = 0x100,
    WARMING_CALLS = 1000
};

extern const char HOOK[];
static greg_t before[REG_RSP + 1];
static greg_t return_address;
static volatile long steps, returns;

static UNPROFILED void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (registers[REG_RIP] == (greg_t)HOOK) {
        memcpy(before, registers, sizeof before);
        return_address = *(greg_t *)registers[REG_RSP];
        before[REG_RSP] += sizeof return_address;
    }
    if (registers[REG_RIP] == return_address) {
        CHECK(memcmp(before, registers, sizeof before) == 0);
        registers[REG_EFL] &= ~TRAP_FLAG;
        return_address = 0;
        returns++;
    }
    steps += return_address != 0;
}

KEEP void first(void)
{
    FENCE();
}

KEEP void second(void)
{
    FENCE();
}

static KEEP UNPROFILED void call(void (*function)(void), long flags)
{
    __asm__ volatile("mov $-10, %%r10; mov $-11, %%r11; pushfq; or %0, (%%rsp); popfq"
                     :
                     : "r"(flags)
                     : "r10", "r11", "cc", "memory");
    function();
    FENCE();
}

static UNPROFILED void show(const char *name, void (*function)(void))
{
    steps = returns = 0;
    call(function, TRAP_FLAG);
    CHECK(returns == 1);
    printf("%s %ld\n", name, steps);
}

/* Its own arc, from wherever libc lies, might take another's home slot.  */
UNPROFILED int main(void)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    show("new", first);
    for (int i = 0; i < WARMING_CALLS; i++)
        call(first, 0);
    show("hot", first);
    call(second, 0);
    show("second", second);
    return 0;
}
