/* Wrappers for libc's bare system calls: syscall, prctl, unshare and setns.  Through these a
   program installs seccomp filters and enters namespaces, and may fork or end.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/process/confinement.h"
#include "runtime/process/copies.h"
#include "runtime/process/helper_thread.h"
#include "runtime/process/lifecycle.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>

enum {
    /* For prctl.  */
    MODE_STRICT = 1,
    MODE_FILTER = 2,
    /* For seccomp.  */
    SET_STRICT = 0,
    SET_FILTER = 1,
    FOR_ALL_THREADS = 1
};

static void before_seccomp(unsigned operation, unsigned flags, long program)
{
    /* A library's constructor may run before ours.  */
    copies_start();
    if (operation == SET_STRICT && !flags && !program)
        confinement_before_strict_mode();
    else if (operation == SET_FILTER)
        confinement_before_filter((uintptr_t)program, flags & FOR_ALL_THREADS);
}

static void before(const struct system_call *call)
{
    const long *arguments = call->arguments;
    switch (call->number) {
    case SYS_prctl:
        if ((int)arguments[0] == PR_SET_SECCOMP && (int)arguments[1] == MODE_STRICT)
            before_seccomp(SET_STRICT, 0, 0);
        else if ((int)arguments[0] == PR_SET_SECCOMP && (int)arguments[1] == MODE_FILTER)
            before_seccomp(SET_FILTER, 0, arguments[2]);
        break;
#ifdef SYS_seccomp
    case SYS_seccomp:
        before_seccomp((unsigned)arguments[0], (unsigned)arguments[1], arguments[2]);
        break;
#endif
    case SYS_exit_group:
        lifecycle_end_now();
        break;
#ifdef SYS_execveat
    case SYS_execveat:
#endif
    case SYS_execve:
        lifecycle_before_exec();
        break;
    default:
        break;
    }
}

static bool is_fork(const struct system_call *call)
{
#ifdef SYS_fork
    if (call->number == SYS_fork)
        return true;
#endif
    return call->number == SYS_clone && !(call->arguments[0] & CLONE_SETTLS);
}

/* An allocator may call these wrappers as it starts, when it is too early to look anything up.  */
static long make(const struct system_call *call)
{
    const struct real_libc *libc = real_libc_if_known();
    const long *a = call->arguments;
    if (libc && libc->syscall)
        return libc->syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    long result = program_syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
    return sys_failed(result) ? libc_result(result) : result;
}

/* Some of these calls are refused to a process of several threads, and a helper thread counts.  */
static long change_namespace(const struct system_call *call)
{
    int saved_errno = errno;
    long result = make(call);
    if (result == 0 || (errno != EINVAL && errno != EUSERS) || !helper_leave_thread_alone())
        return result;
    errno = saved_errno;
    result = make(call);
    helper_restart();
    return result;
}

PUBLIC int unshare(int flags)
{
    return (int)change_namespace(&(struct system_call){SYS_unshare, {flags}});
}

PUBLIC int setns(int fd, int nstype)
{
    return (int)change_namespace(&(struct system_call){SYS_setns, {fd, nstype}});
}

/* Each port's `syscall` jumps to these two; see runtime/arch/syscall.h.  */
long syscall_failed(long result);
long syscall_wrapper(long number, ...);

long syscall_failed(long result)
{
    return libc_result(result);
}

/* As libc's do, this and prctl pass on as many arguments as there may be.  */
long syscall_wrapper(long number, ...)
{
    struct system_call call;
    call.number = number;
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < sizeof call.arguments / sizeof *call.arguments; i++)
        call.arguments[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_unshare || number == SYS_setns)
        return change_namespace(&call);
    before(&call);
    long result = make(&call);
    if (result == 0 && is_fork(&call))
        lifecycle_after_fork();
    return result;
}

PUBLIC int prctl_wrapper(int option, ...) __asm__("prctl");
PUBLIC int prctl_wrapper(int option, ...)
{
    struct system_call call = {SYS_prctl, {option}};
    long *a = call.arguments;
    va_list list;
    va_start(list, option);
    for (size_t i = 1; i <= 4; i++)
        a[i] = va_arg(list, long);
    va_end(list);
    before(&call);
    const struct real_libc *libc = real_libc_if_known();
    return libc && libc->prctl ? libc->prctl(option, a[1], a[2], a[3], a[4]) : (int)make(&call);
}

#if __SIZEOF_LONG__ == 4
/* What glibc makes of prctl where time_t has 64 bits.  */
PUBLIC int prctl_alias(int option, ...) __asm__("__prctl_time64") __attribute__((alias("prctl")));
#endif
