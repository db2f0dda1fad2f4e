/* Wrappers for sending a signal.  When a program sends itself one that ends it, the kernel stops
   all its threads before the call returns.  With our handler in the way, the sender must wait.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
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

PUBLIC int pthread_kill(pthread_t threadid, int signo)
{
    /* Asked first, as the signal may make the thread end.  */
    int tid = fatal_signals_ends_process(signo) ? libc_thread_id(threadid) : 0;
    int error = real_libc()->pthread_kill(threadid, signo);
    if (!error && tid)
        hold_after_sending(signo, tid);
    return error;
}
