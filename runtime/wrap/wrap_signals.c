/* Wrappers that hide the runtime's signal handlers and signal stacks from the program.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/thread/thread_record.h"

#include <setjmp.h>

/* A child that was made behind libc's back is not profiled, and may share our memory.  Once it
   concerns itself with signal stacks, the kernel gets the program's.  */
static void leave_unprofiled_child(void)
{
    if (state.pid && !state_in_charge() && thread_current())
        signal_stack_withdraw(&thread_current()->signal_stack);
}

PUBLIC int sigaction(int sig, const struct sigaction *restrict act, struct sigaction *restrict oact)
{
    if (act && (act->sa_flags & SA_ONSTACK))
        leave_unprofiled_child();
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
    if (thread && thread->tid == SYS(gettid))
        return signal_stack_change(&thread->signal_stack, ss, oss);
    leave_unprofiled_child();
    return real_libc()->sigaltstack(ss, oss);
}

#ifdef __GLIBC__
/* What _FORTIFY_SOURCE makes of longjmp and siglongjmp.  glibc's refuses a jump to a lower address
   unless the kernel says that it comes from the signal stack, which the kernel does not know.  */
PUBLIC _Noreturn void checked_longjmp(sigjmp_buf place, int value) __asm__("__longjmp_chk");
PUBLIC _Noreturn void checked_longjmp(sigjmp_buf place, int value)
{
    const struct thread *thread = state.pid ? thread_current() : NULL;
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    if (real_libc()->checked_longjmp &&
        !(thread && signal_stack_holds(&thread->signal_stack.theirs, sp)))
        real_libc()->checked_longjmp(place, value);
    siglongjmp(place, value);
}
#endif
