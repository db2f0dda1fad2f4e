/* Wrappers for sending a signal.  When a program sends itself one that ends it, the kernel stops
   all its threads before the call returns.  With our handler in the way, the sender must wait.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/objects/object_versions.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/thread/hold.h"

#include <errno.h>

static int after_sending(int result, pid_t pid, int signal)
{
    if (result == 0 && fatal_signals_ends_process(signal) &&
        (pid == state.pid || pid == 0 || (pid < -1 && pid == -SYS(getpgid, 0))))
        hold_after_sending(signal, 0);
    return result;
}

PUBLIC int kill(pid_t pid, int sig)
{
    return after_sending(real_libc()->kill(pid, sig), pid, sig);
}

PUBLIC int killpg(pid_t pgrp, int sig)
{
    return pgrp < 0 ? libc_result(-EINVAL) : kill(-pgrp, sig);
}

PUBLIC int sigqueue(pid_t pid, int sig, const union sigval val)
{
    return after_sending(real_libc()->sigqueue(pid, sig, val), pid, sig);
}

/* For a thread that has ended, pthread_kill gives ESRCH to code that was linked against glibc
   before 2.34, which may be polling for just that, and 0 to the rest.  Our wrapper stands for both.
 */
static int answer_for_ended_thread(uintptr_t caller)
{
#ifdef __GLIBC__
    return object_needs_version(caller, "GLIBC_2.34", __GLIBC_MINOR__ >= 34) ? 0 : ESRCH;
#else
    (void)caller;
    return 0;
#endif
}

PUBLIC int pthread_kill(pthread_t threadid, int signo)
{
    /* Asked first, as the signal may make the thread end.  */
    int tid = libc_thread_id(threadid);
    bool is_fatal = fatal_signals_ends_process(signo);
    int error = real_libc()->pthread_kill(threadid, signo);
    if (error == ESRCH || (!error && !tid))
        return answer_for_ended_thread(arch_code_address((uintptr_t)__builtin_return_address(0)));
    if (!error && is_fatal)
        hold_after_sending(signo, tid);
    return error;
}
