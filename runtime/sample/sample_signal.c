#include "runtime/sample/sample_signal.h"

#include "runtime/base/sys.h"

#include <errno.h>

static uintptr_t our_handler;
static _Atomic uintptr_t libc_handler;
static _Atomic int current = SAMPLER_SIGNAL;

static bool is_function(uintptr_t handler)
{
    return handler > (uintptr_t)SIG_IGN;
}

void sample_signal_init(void (*handler)(int, siginfo_t *, void *))
{
    our_handler = (uintptr_t)handler;
#ifdef __GLIBC__
    if (!is_function(sys_get_action(SAMPLER_SIGNAL).handler) &&
        !is_function(sys_get_action(EARLY_SIGNAL).handler) &&
        sys_set_handler(EARLY_SIGNAL, our_handler))
        current = EARLY_SIGNAL;
#endif
    sample_signal_claim();
}

int sample_signal(void)
{
    return current;
}

void sample_signal_claim(void)
{
    uintptr_t handler = sys_get_action(SAMPLER_SIGNAL).handler;
    /* Under a seccomp filter, the question may have gone unanswered.  */
    if (handler == our_handler ||
        (!is_function(handler) && (current == EARLY_SIGNAL || libc_handler)))
        return;
    libc_handler = handler;
    sys_set_handler(SAMPLER_SIGNAL, our_handler);
    current = SAMPLER_SIGNAL;
}

bool sample_signal_is_claimed(void)
{
    return is_function(libc_handler) && current == SAMPLER_SIGNAL;
}

void sample_signal_pass_on(int signal, siginfo_t *info, void *context)
{
    uintptr_t handler = libc_handler;
    if (signal == SAMPLER_SIGNAL && is_function(handler))
        ((void (*)(int, siginfo_t *, void *))handler)(signal, info, context);
}

void sample_signal_discard(void)
{
    uint64_t signals = SAMPLE_SIGNALS;
    struct sys_time no_wait = {0};
    siginfo_t info = {0};
    siginfo_t libcs = {0};
    while (SYS(rt_sigtimedwait, &signals, &info, &no_wait, sizeof signals) > 0)
        if (info.si_code == SI_TKILL)
            libcs = info;
    /* Another thread may be waiting, in setuid, for this one to handle it.  */
    if (libcs.si_signo)
        SYS(tgkill, SYS(getpid), SYS(gettid), libcs.si_signo);
}

bool sample_signal_overflows(void)
{
    /* Our handler and libc's both ignore this one.  */
    siginfo_t info = {.si_signo = current, .si_code = SI_QUEUE};
    return SYS(rt_tgsigqueueinfo, SYS(getpid), SYS(gettid), info.si_signo, &info) == -EAGAIN;
}
