/* Linked into a workload with the unwinder, this interrupts each busy thread about a thousand times
   a second, unwinds it, and asks libc's backtrace for a second opinion.  At exit it prints totals.
   Link with --wrap=eh_frame_find.  The environment may hold:

   WITHOUT_TABLES  hide DWARF tables from the unwinder, but not from backtrace; if it is `app`,
                   only those of the program
   SHOW_STACKS     print each stack that is cut or that backtrace contradicts  */
#include "runtime/objects/objects.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/unwind.h"
#include "workload.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum {
    PERIOD_NS = 700000,
    OWN_FRAMES = 8
};

/* musl has none.  */
extern int second_opinion(void **, int) __asm__("backtrace")
#ifndef __GLIBC__
    __attribute__((weak))
#endif
    ;

static const char *without_tables;
static bool show_stacks;
static atomic_long samples, whole, confirmed, contradicted, deepest;
static __thread bool has_timer, asking;
static __thread timer_t timer;
static __thread double seen_seconds;
static __thread sigjmp_buf escape;

bool real_find(struct window *, const struct object *, uintptr_t,
               struct fde *) __asm__("__real_eh_frame_find");
bool find(struct window *, const struct object *, uintptr_t,
          struct fde *) __asm__("__wrap_eh_frame_find");

bool find(struct window *window, const struct object *object, uintptr_t pc, struct fde *fde)
{
    bool hidden = without_tables && (strcmp(without_tables, "app") != 0 || object->starts_process);
    return !hidden && real_find(window, object, pc, fde);
}

/* backtrace trusts what it reads, and may fault.  */
static void on_fault(int number)
{
    if (asking)
        siglongjmp(escape, 1);
    signal(number, SIG_DFL);
}

static int ask(void **pcs, int room)
{
    volatile int depth = 0;
    asking = true;
    if (&second_opinion && !sigsetjmp(escape, 1))
        depth = second_opinion(pcs, room);
    asking = false;
    return depth;
}

/* Ours are one less where they are return addresses, and never have a mode bit.  */
static bool same_place(uintptr_t ours, const void *theirs)
{
    return ((uintptr_t)theirs & ~(uintptr_t)PORT_MODE_BITS) - ours <= 1;
}

static void show(const char *title, const uintptr_t *pcs, size_t depth)
{
    fprintf(stderr, "%s:", title);
    for (size_t i = 0; i < depth && i < 16; i++) {
        const struct object *object = object_table_find(pcs[i]);
        fprintf(stderr, " %s+%zx", object ? basename(object->path) : "",
                pcs[i] - (object ? object->image.bias : 0));
    }
    fputc('\n', stderr);
}

static void judge(const struct stack *stack)
{
    void *all[UNWIND_MAX_DEPTH + OWN_FRAMES];
    void **end = all + ask(all, UNWIND_MAX_DEPTH + OWN_FRAMES);
    void **theirs = all;
    while (theirs < end && !same_place(stack->pcs[0], *theirs))
        theirs++;
    /* Past the start of a coroutine, backtrace takes the next word for one more caller.  */
    while (end > theirs && !object_table_find((uintptr_t)end[-1]))
        end--;
    size_t depth = (size_t)(end - theirs);
    size_t shared = 0;
    while (shared < depth && shared < stack->depth &&
           same_place(stack->pcs[shared], theirs[shared]))
        shared++;
    bool differs = shared < depth && (shared < stack->depth || stack->whole);
    samples++;
    /* Every workload is at least this deep.  */
    whole += stack->whole && stack->depth > 2;
    contradicted += differs;
    /* On ARM it leaves out the outermost frame.  */
    confirmed += stack->whole && !differs && shared + 1 >= stack->depth;
    if (stack->depth > (size_t)deepest)
        deepest = (long)stack->depth;
    if (show_stacks && (differs || !stack->whole)) {
        show(stack->whole ? "whole" : "cut", stack->pcs, stack->depth);
        show("  backtrace", (const uintptr_t *)theirs, depth);
    }
}

/* A thread's first signal is from the process's CPU timer, which needs the kernel's tick.  That is
   slow, and on a busy machine a thread may never meet one again.  */
static void arm_timer(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    memcpy(&event.sigev_notify + 1, &(int){(int)syscall(SYS_gettid)}, sizeof(int));
    has_timer = has_timer || timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    if (has_timer)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = PERIOD_NS}, NULL);
}

static void on_sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    int saved_errno = errno;
    /* A thread that waits would fill the totals with one easy stack.  */
    if (THREAD_CPU() - seen_seconds > PERIOD_NS * 1e-9 / 2) {
        struct stack stack;
        unwind_own(&stack, context, &(struct range){0}, true);
        judge(&stack);
    }
    seen_seconds = THREAD_CPU();
    arm_timer();
    errno = saved_errno;
}

__attribute__((constructor)) static void begin(void)
{
    without_tables = getenv("WITHOUT_TABLES");
    show_stacks = getenv("SHOW_STACKS");
    objects_init();
    unwind_init();
    void *first;
    ask(&first, 1); /* loads libgcc */
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL);
    struct sigaction action = {.sa_sigaction = on_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigdelset(&action.sa_mask, SIGSEGV);
    /* For RISC-V, qemu 7.2 takes the second 64 bits of a mask for the first.  */
    memcpy((uint64_t *)&action.sa_mask + 1, &action.sa_mask, sizeof(uint64_t));
    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}

__attribute__((destructor)) static void report(void)
{
    signal(SIGPROF, SIG_IGN);
    printf("samples %ld\nwhole %ld\nconfirmed %ld\ncontradicted %ld\ndeepest %ld\n", samples, whole,
           confirmed, contradicted, deepest);
}
