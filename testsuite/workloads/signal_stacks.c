/* Usage: app MODE.  Each mode uses signal stacks or SA_ONSTACK in some way, checks that all is as
   the kernel defines it, and calls job once.  */
#include "workload.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#ifdef __GLIBC__
#include <execinfo.h>
#endif

#if defined __x86_64__
#define PC(context) (context)->uc_mcontext.gregs[REG_RIP]
#elif defined __i386__
#define PC(context) (context)->uc_mcontext.gregs[REG_EIP]
#elif defined __arm__
#define PC(context) (context)->uc_mcontext.arm_pc
#elif defined __riscv
#define PC(context) (context)->uc_mcontext.__gregs[REG_PC]
#else
#define PC(context) (context)->uc_mcontext.pc
#endif

enum {
    SIZE = 1 << 17,
    PENDING = 20
};

typedef void handler_t(int, siginfo_t *, void *);

static char own[SIZE];
static char *stack = own;
static atomic_int handled;
static sigjmp_buf back;
static int *volatile nowhere;

KEEP void job(void)
{
    BURN(0.05);
}

static void use_stack(char *memory, int flags)
{
    stack = memory;
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIZE, .ss_flags = flags}, NULL) == 0);
}

static void handle(int number, handler_t *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaddset(&action.sa_mask, SIGWINCH);
    CHECK(sigaction(number, &action, NULL) == 0);
}

static int is_on_stack(const void *address)
{
    return (uintptr_t)address - (uintptr_t)stack < SIZE;
}

static int is_blocked(int number)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, number);
}

static int stack_flags(void)
{
    stack_t seen;
    CHECK(sigaltstack(NULL, &seen) == 0);
    return seen.ss_flags;
}

static void check_untouched(void)
{
    for (size_t i = 0; i < SIZE; i++)
        CHECK(own[i] == 0);
}

static void *share_stack(void *index)
{
    use_stack(own, 0);
    if (index == NULL)
        job();
    else
        BURN(0.05);
    return NULL;
}

static void shared(void)
{
    run_threads(3, share_stack);
    check_untouched();
}

static void jump_back(int number, siginfo_t *info, void *context)
{
    CHECK(is_on_stack(info) && is_on_stack(context));
    siglongjmp(back, number);
}

KEEP int overflow(int depth)
{
    volatile int frame[64] = {depth};
    return depth < 0 ? 0 : overflow(depth + 1) + frame[0];
}

/* The stack stays installed, and its memory is put to another use.  */
static void reused(void)
{
    use_stack(own, 0);
    handle(SIGUSR1, jump_back, SA_ONSTACK);
    if (!sigsetjmp(back, 1))
        raise(SIGUSR1);
    memset(own, 0, SIZE);
    job();
    check_untouched();
}

static void *overflow_twice(void *memory)
{
    use_stack(memory, 0);
    for (int i = 0; i < 2; i++)
        if (!sigsetjmp(back, 1))
            overflow(0);
    CHECK(stack_flags() == 0);
    return NULL;
}

static void on_small_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 18);
    CHECK(pthread_create(&thread, &attributes, routine, argument) == 0);
    pthread_join(thread, NULL);
}

/* With _FORTIFY_SOURCE, glibc looks hard at the jump from the stack that lies higher.  */
static void overflows(void)
{
    char higher[SIZE];
    handle(SIGSEGV, jump_back, SA_ONSTACK);
    on_small_thread(overflow_twice, higher);
    on_small_thread(overflow_twice, own);
    stack = own;
    job();
}

static void *overflow_for_good(void *unused)
{
    overflow(0);
    return unused;
}

/* Ends by SIGSEGV, as the handler has no stack to run on.  */
static void no_room(void)
{
    job();
    handle(SIGSEGV, jump_back, SA_ONSTACK);
    on_small_thread(overflow_for_good, NULL);
}

static void use_much_stack(int number)
{
    volatile char large[512 << 10];
    for (size_t i = sizeof large; i > 0; i -= 512)
        large[i - 1] = (char)number;
    CHECK(stack_flags() == SS_DISABLE);
    job();
}

static void large(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
}

static void count(int number, siginfo_t *info, void *context)
{
    CHECK(info->si_signo == number && is_on_stack(context));
    handled++;
}

static void inspect(int number, siginfo_t *info, void *data)
{
    ucontext_t *context = data;
    CHECK(is_on_stack(&number) && info->si_value.sival_int == 7 && context->uc_stack.ss_sp == own);
    CHECK(is_blocked(number) && is_blocked(SIGWINCH) && is_blocked(SIGHUP) && !is_blocked(SIGINT));
    CHECK(stack_flags() == SS_ONSTACK);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) < 0 && errno == EPERM);
    raise(SIGUSR2);
    job();
    CHECK(handled == 1 && info->si_signo == number);
    sigaddset(&context->uc_sigmask, SIGINT);
}

static void nested(void)
{
    struct sigaction seen;
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hangup, NULL);
    CHECK(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = 1}, NULL) < 0 && errno == ENOMEM);
    use_stack(own, 0);
    handle(SIGUSR1, inspect, SA_ONSTACK);
    handle(SIGUSR2, count, SA_ONSTACK | (int)SA_RESETHAND);
    CHECK(sigaction(SIGUSR1, NULL, &seen) == 0 && seen.sa_sigaction == inspect);
    CHECK(sigismember(&seen.sa_mask, SIGWINCH) && !sigismember(&seen.sa_mask, SIGINT));
    sigqueue(getpid(), SIGUSR1, (union sigval){.sival_int = 7});
    CHECK(is_blocked(SIGINT) && !is_blocked(SIGUSR1) && stack_flags() == 0);
    CHECK(signal(SIGUSR2, SIG_DFL) == SIG_DFL);
}

/* The kernel stacks up all their frames before the first handler runs.  */
static void many_pending(void)
{
    sigset_t all, none;
    sigfillset(&all);
    use_stack(own, 0);
    pthread_sigmask(SIG_BLOCK, &all, &none);
    for (int i = 0; i < PENDING; i++) {
        handle(SIGRTMIN + i, count, i % 2 ? 0 : SA_ONSTACK);
        raise(SIGRTMIN + i);
    }
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    CHECK(handled == PENDING);
    job();
}

static UNPROFILED void landing(void)
{
    siglongjmp(back, 1);
}

static void redirect(int number, siginfo_t *info, void *context)
{
    CHECK(number == SIGSEGV && info->si_addr == NULL);
    PC((ucontext_t *)context) = (__typeof__(PC((ucontext_t *)context)))((uintptr_t)landing);
#ifdef __arm__
    PC((ucontext_t *)context) &= ~1UL;
#endif
}

static void edited(void)
{
    handle(SIGSEGV, redirect, SA_ONSTACK);
    for (int i = 0; i < 2; i++) {
        if (!sigsetjmp(back, 0))
            *nowhere = 1;
        CHECK(!is_blocked(SIGSEGV));
        use_stack(own, 0);
    }
    job();
}

static volatile double one = 1;

/* The nested signal takes the place that this one's frame had on any stack of the profiler's.  */
static void compute(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    volatile double sum = one / 3 + one / 7;
    (void)sum;
    if (number == SIGALRM)
        raise(SIGUSR2);
    handled++;
}

static void registers(void)
{
    timer_t timer;
    handle(SIGALRM, compute, SA_ONSTACK);
    handle(SIGUSR2, compute, SA_ONSTACK);
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
    for (int round = 1; round <= 2; round++) {
        double ones = 0, twos = 0, step = one;
        long steps = 0;
        for (; handled < 60 * round; steps++) {
            ones += step;
            twos += 2 * step;
        }
        CHECK(ones == (double)steps && twos == 2 * ones);
        use_stack(own, 0);
    }
    timer_delete(timer);
    job();
}

static void find_disarmed(int number, siginfo_t *info, void *context)
{
    count(number, info, context);
    CHECK(stack_flags() == SS_DISABLE);
}

static void disarmed(void)
{
    const int disarm = (int)(1U << 31);
    job();
    /* Linux has this from 4.7 on, and qemu does not.  */
    if (sigaltstack(&(stack_t){.ss_sp = own, .ss_size = SIZE, .ss_flags = disarm}, NULL) != 0)
        return;
    handle(SIGUSR1, find_disarmed, SA_ONSTACK);
    raise(SIGUSR1);
    raise(SIGUSR1);
    CHECK(handled == 2 && stack_flags() == disarm);
}

#ifdef __GLIBC__
static ucontext_t in_handler, elsewhere;
static int depths[2];

static void away(void)
{
    job();
    setcontext(&in_handler);
}

static void switch_away(int number, siginfo_t *info, void *context)
{
    swapcontext(&in_handler, &elsewhere);
    count(number, info, context);
}

static void switched(void)
{
    static char memory[SIZE];
    getcontext(&elsewhere);
    elsewhere.uc_stack = (stack_t){.ss_sp = memory, .ss_size = SIZE};
    makecontext(&elsewhere, away, 0);
    use_stack(own, 0);
    handle(SIGUSR1, switch_away, SA_ONSTACK);
    raise(SIGUSR1);
    CHECK(handled == 1);
}

static void measure_depth(int number, siginfo_t *info, void *context)
{
    (void)info;
    (void)context;
    void *frames[64];
    depths[number == SIGUSR2] = backtrace(frames, 64);
}

static void traced(void)
{
    use_stack(own, 0);
    handle(SIGUSR1, measure_depth, 0);
    handle(SIGUSR2, measure_depth, SA_ONSTACK);
    raise(SIGUSR1);
    raise(SIGUSR2);
    CHECK(depths[0] == depths[1]);
    job();
}

/* Before any constructor, as a sanitizer does it.  */
static UNPROFILED void install_early(int argc, char **argv)
{
    if (MODE("early")) {
        use_stack(own, 0);
        handle(SIGUSR1, count, SA_ONSTACK);
    }
}

__attribute__((used,
               section(".preinit_array"))) static void (*const first)(int, char **) = install_early;

static void early(void)
{
    job();
    check_untouched();
    raise(SIGUSR1);
    CHECK(handled == 1);
}
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {
        {"shared", shared},        {"reused", reused}, {"overflows", overflows},
        {"no_room", no_room},      {"large", large},   {"nested", nested},
        {"pending", many_pending}, {"edited", edited}, {"registers", registers},
        {"disarmed", disarmed},
#ifdef __GLIBC__
        {"switched", switched},    {"traced", traced}, {"early", early},
#endif
    };
    for (size_t i = 0; i < sizeof modes / sizeof modes[0]; i++)
        if (MODE(modes[i].name))
            modes[i].run();
    return 0;
}
