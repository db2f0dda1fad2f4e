#include "runtime/process/fatal_signals.h"

#include "runtime/base/diag.h"
#include "runtime/base/real_libc.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/process/control.h"
#include "runtime/process/dispatch.h"
#include "runtime/process/helper_thread.h"
#include "runtime/sample/sampler.h"

#include <stdlib.h>
#include <string.h>

static _Atomic uint64_t watched;

/* The program's handlers that the kernel reaches through on_last_handler.  */
static struct {
    _Atomic uintptr_t handler;
    _Atomic int flags;
} last_handlers[LAST_SIGNAL + 1];

static bool is_watched(int signal)
{
    return signal >= 1 && signal <= LAST_SIGNAL && (watched & sys_signal_bit(signal));
}

/* A container's first process survives any signal but a real fault.  */
static bool is_spared(const siginfo_t *info)
{
    return state.pid == 1 && info->si_code <= 0;
}

/* Queue the signal again as it was, to strike once the handler returns: the status and any core
   dump then show the program's own state.  */
static void die_on_return(int signal, siginfo_t *info, ucontext_t *context)
{
    sys_set_action(signal, &(struct arch_sigaction){0});
    long pid = SYS(getpid);
    long tid = SYS(gettid);
    if (SYS(rt_tgsigqueueinfo, pid, tid, signal, info) != 0)
        SYS(tgkill, pid, tid, signal);
    /* After sigsuspend or ppoll, the mask that comes back may block it.  A signal that came since
       must not get in first, to run a handler or to change the status.  */
    uint64_t pending = 0;
    SYS(rt_sigpending, &pending, sizeof pending);
    uint64_t mask =
        sys_mask_of(&context->uc_sigmask) | (is_spared(info) ? 0 : pending & ~SAMPLE_SIGNALS);
    sys_put_mask(&context->uc_sigmask, mask & ~sys_signal_bit(signal));
}

static void die(int signal, siginfo_t *info, ucontext_t *context)
{
    if (is_spared(info))
        control_end(ENDING_SIGNAL, signal);
    else
        control_end_now(ENDING_SIGNAL, signal);
    die_on_return(signal, info, context);
}

static void on_default(int signal, siginfo_t *info, void *context)
{
    /* Code that got past the wrappers has taken us for a handler to chain to.  */
    uintptr_t current = sys_get_action(signal).handler;
    if (current != (uintptr_t)on_default && current != (uintptr_t)SIG_DFL)
        return;
    if (signal == settings.dump_signal && state_in_charge()) {
        helper_ask_for_dump();
        return;
    }
    if (signal == SIGIO && info->si_code == SI_KERNEL && sample_signal_overflows())
        return;
    die(signal, info, context);
}

/* What the kernel does when it cannot write a signal's frame: a SIGSEGV, which is fatal unless it
   is for another signal and has a handler that may run.  */
static void on_no_room(int signal, siginfo_t *unused, void *context)
{
    (void)unused;
    siginfo_t info = {.si_signo = SIGSEGV, .si_code = SI_KERNEL};
    if (signal == SIGSEGV || sys_get_action(SIGSEGV).handler <= (uintptr_t)SIG_IGN ||
        (sys_mask_of(&((ucontext_t *)context)->uc_sigmask) & sys_signal_bit(SIGSEGV)))
        die(SIGSEGV, &info, context);
    else
        SYS(rt_tgsigqueueinfo, SYS(getpid), SYS(gettid), SIGSEGV, &info);
}

static bool is_ours(int signal)
{
    return sys_get_action(signal).handler == (uintptr_t)on_default;
}

bool fatal_signals_ends_process(int signal)
{
    return is_watched(signal) && signal != settings.dump_signal && is_ours(signal) &&
           state_in_charge();
}

static void note_change(int signal)
{
    if (signal && signal == settings.dump_signal)
        helper_take_dump_signal(is_ours(signal));
}

static void catch_if_default(int signal)
{
    if (is_watched(signal) && sys_get_action(signal).handler == (uintptr_t)SIG_DFL)
        sys_set_handler(signal, (uintptr_t)on_default);
}

/* Two kinds of handler are followed by the default action without a call that we would see: one
   with SA_RESETHAND, and one that returns into abort.  */
static void on_last_handler(int signal, siginfo_t *info, void *context)
{
    uintptr_t handler = last_handlers[signal].handler;
    int flags = last_handlers[signal].flags;
    if ((unsigned)flags & SA_RESETHAND) {
        catch_if_default(signal);
        note_change(signal);
    }
    if (flags & SA_SIGINFO)
        ((void (*)(int, siginfo_t *, void *))handler)(signal, info, context);
    else
        ((plain_handler_t)handler)(signal);
    if (signal == SIGABRT && info->si_code == SI_TKILL && info->si_pid == state.pid)
        control_dump(NULL, false);
}

static bool is_function(plain_handler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN && handler != SIG_ERR;
}

/* Turn ACTION, as the kernel has it, into what the program believes it to be.  */
static void disguise(int signal, struct sigaction *action)
{
    dispatch_disguise(signal, action);
    if (action->sa_sigaction == on_default) {
        *action = (struct sigaction){.sa_handler = SIG_DFL};
    } else if (action->sa_sigaction == on_last_handler) {
        action->sa_handler = (plain_handler_t)last_handlers[signal].handler;
        action->sa_flags &= ~SA_SIGINFO | last_handlers[signal].flags;
    }
}

static int change_action(int signal, const struct sigaction *wanted, struct sigaction *old)
{
    struct sigaction action = *wanted;
    struct sigaction before;
    if (real_libc()->sigaction(signal, NULL, &before) != 0)
        return -1;
    disguise(signal, &before);

    if (is_watched(signal) && is_function(action.sa_handler) &&
        (signal == SIGABRT || ((unsigned)action.sa_flags & SA_RESETHAND))) {
        last_handlers[signal].flags = action.sa_flags;
        last_handlers[signal].handler = (uintptr_t)action.sa_handler;
        action.sa_sigaction = on_last_handler;
        action.sa_flags |= SA_SIGINFO;
    }
    dispatch_stand_in(signal, &action);
    if (real_libc()->sigaction(signal, &action, NULL) != 0)
        return -1;
    if (is_watched(signal) && action.sa_handler == SIG_DFL)
        catch_if_default(signal);
    note_change(signal);
    if (old)
        *old = before;
    return 0;
}

int fatal_signals_sigaction(int signal, const struct sigaction *wanted, struct sigaction *old)
{
    if (wanted && state_in_charge())
        return change_action(signal, wanted, old);
    int result = real_libc()->sigaction(signal, wanted, old);
    if (result == 0 && old)
        disguise(signal, old);
    return result;
}

bool fatal_signals_concern(int signal, plain_handler_t handler)
{
    return signal == SIGABRT || (handler == SIG_DFL && is_watched(signal));
}

plain_handler_t fatal_signals_replaced(int signal, plain_handler_t old)
{
    struct sigaction action = {.sa_handler = old};
    disguise(signal, &action);
    note_change(signal);
    return action.sa_handler;
}

void fatal_signals_give_back(void)
{
    watched = 0;
    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        if (is_ours(signal))
            sys_set_action(signal, &(struct arch_sigaction){0});
    note_change(settings.dump_signal);
}

static uint64_t set_of(const int *signals, size_t count)
{
    uint64_t set = 0;
    while (count--)
        set |= sys_signal_bit(signals[count]);
    return set;
}

/* Valgrind keeps the last signal for itself, and complains of a handler for it.  */
static bool is_under_valgrind(void)
{
    for (const char *at = getenv("LD_PRELOAD"); at && (at = strchr(at, '/')) != NULL;)
        if (strncmp(++at, "vgpreload_", strlen("vgpreload_")) == 0)
            return true;
    return false;
}

void fatal_signals_init(void)
{
    static const int faults[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGSYS};
    static const int others[] = {SIGHUP,  SIGINT,  SIGQUIT,   SIGUSR1, SIGUSR2,
                                 SIGPIPE, SIGALRM, SIGTERM,   SIGIO,   SIGPWR,
                                 SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGSTKFLT};
    watched = set_of(faults, sizeof faults / sizeof *faults);
    /* The kernel drops the rest for a container's first process, unless it has a handler.  */
    if (state.pid != 1) {
        watched |= set_of(others, sizeof others / sizeof *others);
        for (int signal = SIGRTMIN; signal <= LAST_SIGNAL; signal++)
            watched |= sys_signal_bit(signal);
    }
    if (is_under_valgrind())
        watched &= ~sys_signal_bit(LAST_SIGNAL);
    dispatch_init(on_no_room);
    if (settings.dump_signal)
        watched |= sys_signal_bit(settings.dump_signal);
    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        if (watched & sys_signal_bit(signal))
            catch_if_default(signal);
    note_change(settings.dump_signal);
    if (settings.dump_signal && !is_ours(settings.dump_signal))
        DIAG("MCOUNTMT_DUMP_SIGNAL has no effect: the program ignores or handles that signal");
}
