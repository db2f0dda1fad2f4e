/* Wrappers that hide the runtime's signal handlers and signal stacks from the program.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/thread/thread_record.h"

PUBLIC int sigaction(int sig, const struct sigaction *restrict act, struct sigaction *restrict oact)
{
    return fatal_signals_sigaction(sig, act, oact);
}

static plain_handler_t set_handler(int signal, plain_handler_t handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction old;
    return sigaction(signal, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

PUBLIC plain_handler_t signal(int sig, plain_handler_t handler)
{
    if (fatal_signals_concern(sig, handler))
        return set_handler(sig, handler, SA_RESTART);
    /* libc's own remembers what siginterrupt asked for.  */
    return fatal_signals_replaced(sig, real_libc()->signal(sig, handler));
}

/* What glibc makes of signal in strict ISO C.  */
PUBLIC plain_handler_t sysv_signal_wrapper(int sig,
                                           plain_handler_t handler) __asm__("__sysv_signal");
PUBLIC plain_handler_t sysv_signal_wrapper(int sig, plain_handler_t handler)
{
    return set_handler(sig, handler, SA_RESETHAND | SA_NODEFER);
}

PUBLIC plain_handler_t sysv_signal_alias(int sig, plain_handler_t handler) __asm__("sysv_signal")
    __attribute__((alias("__sysv_signal")));

PUBLIC plain_handler_t sigset_wrapper(int sig, plain_handler_t handler) __asm__("sigset");
PUBLIC plain_handler_t sigset_wrapper(int sig, plain_handler_t handler)
{
    struct sigaction action = {.sa_handler = handler};
    struct sigaction old;
    sigset_t only;
    sigset_t blocked;
    sigemptyset(&only);
    if (sigaddset(&only, sig) != 0 ||
        sigaction(sig, handler == SIG_HOLD ? NULL : &action, &old) != 0 ||
        sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked) != 0)
        return SIG_ERR;
    return sigismember(&blocked, sig) ? SIG_HOLD : old.sa_handler;
}

PUBLIC int sigaltstack(const stack_t *restrict ss, stack_t *restrict oss)
{
    struct thread *thread = state_in_charge() ? thread_current() : NULL;
    if (!thread || thread->tid != SYS(gettid))
        return real_libc()->sigaltstack(ss, oss);
    uint64_t mask = sys_block_signals();
    int result = real_libc()->sigaltstack(ss, oss);
    if (result == 0 && oss)
        signal_stack_disguise(&thread->signal_stack, oss);
    if (result == 0 && ss)
        signal_stack_provide(&thread->signal_stack);
    sys_set_signal_mask(mask);
    return result;
}
