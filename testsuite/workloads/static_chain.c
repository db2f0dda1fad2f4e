/* Steps through a call of an ordinary function and one of a nested function, after both arcs are
   known, and prints how many instructions and how many bytes of stack each took.  For gcc on x86,
   with -mno-red-zone.  */
#include "workload.h"

#include <stdint.h>
#include <ucontext.h>

#ifdef __x86_64__
#define STACK_POINTER REG_RSP
#define FLAGS "(%%rsp)"
#else
#define STACK_POINTER REG_ESP
#define FLAGS "(%%esp)"
#endif

#define SET_TRAP_FLAG(bit)                                                                         \
    __asm__ volatile("pushf; andl $~0x100, " FLAGS "; orl %0, " FLAGS "; popf"                     \
                     :                                                                             \
                     : "r"((bit) << 8)                                                             \
                     : "memory", "cc")

static volatile long steps;
static volatile uintptr_t top, bottom;

static UNPROFILED void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    uintptr_t sp = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[STACK_POINTER];
    if (steps++ == 0)
        top = bottom = sp;
    if (sp < bottom)
        bottom = sp;
}

static UNPROFILED void report(const char *name)
{
    printf("%s_steps %ld\n%s_stack %ld\n", name, steps, name, (long)(top - bottom));
    steps = 0;
}

static long total;

KEEP void ordinary(long amount)
{
    total += amount;
}

/* Each is called a thousand times from one place, and the last call is stepped through.  */
#define MEASURE(function)                                                                          \
    for (volatile int i = 1; i <= 1000; i++) {                                                     \
        SET_TRAP_FLAG(i == 1000);                                                                  \
        function(i);                                                                               \
        SET_TRAP_FLAG(0);                                                                          \
    }

/* The static chain points into this frame, which lies elsewhere at each DEPTH.  */
KEEP long host(int depth)
{
    long sum = 0;
#ifdef __clang__
    void (*nested)(long) = ordinary; /* for clang-tidy, which knows no nested functions */
#else
    KEEP void nested(long amount)
    {
        sum += amount;
    }
#endif
    if (depth)
        sum = host(depth - 1);
    steps = 0;
    MEASURE(nested)
    return sum;
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    MEASURE(ordinary)
    report("ordinary");
    CHECK(host(2) == 3 * total);
    report("nested");
    return 0;
}
