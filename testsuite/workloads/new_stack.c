/* Starts children on stacks of their own through syscall(2).  Where the return address is in a
   register, such a child returns to the caller.  On x86 it takes that address from its new
   stack.  */
#include "workload.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#ifdef __i386__
#define ENTRY __attribute__((force_align_arg_pointer, noreturn))
#else
#define ENTRY __attribute__((noreturn))
#endif

enum {
    CLONE3 = 435,
    STATUS = 7,
    WORDS = 1 << 15,
    WORDS_ABOVE = 64
};

static _Alignas(16) void (*stack[WORDS + WORDS_ABOVE])(void);

KEEP void job(void)
{
    FENCE();
}

static ENTRY KEEP UNPROFILED void child(void)
{
    job();
    _exit(STATUS);
}

KEEP long start(long number, long a, long b)
{
#if defined __x86_64__
    stack[WORDS] = child;
#elif defined __i386__
    stack[WORDS + 4] = child; /* above the four registers that glibc saves */
#endif
    long result = syscall(number, a, b, 0L, 0L, 0L);
    if (result == 0)
        child();
    return result;
}

static void await(long pid)
{
    int status;
    CHECK(pid > 0 && waitpid((pid_t)pid, &status, 0) == pid);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == STATUS);
}

int main(void)
{
    long top = (long)(stack + WORDS);
    await(start(SYS_clone, SIGCHLD, top));
    await(start(SYS_clone, CLONE_VM | CLONE_VFORK | SIGCHLD, top));
    CHECK(start(SYS_clone, CLONE_THREAD, top) == -1 && errno == EINVAL);

    /* A struct clone_args: the exit signal, the stack and its size.  */
    uint64_t arguments[8] = {[4] = SIGCHLD, (uintptr_t)stack, WORDS * sizeof *stack};
    long third = start(CLONE3, (long)arguments, sizeof arguments);
    if (third != -1 || errno != ENOSYS)
        await(third);
    return 0;
}
