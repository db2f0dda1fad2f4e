#include "runtime/process/dispatch.h"

#include "runtime/thread/thread_record.h"
#include "runtime/unwind/port.h"

#include <errno.h>
#include <string.h>

enum {
    /* No port's frame needs more; the xsave area needs this much.  */
    FRAME_ALIGNMENT = 64,
    SMALLEST_PAGE = 4096,
    /* SA_RESTORER.  */
    HAS_RESTORER = 0x04000000,
    /* No flag of sigaltstack's.  The return from a handler installs the stack that its context
       names, unless the flags are invalid.  */
    NOT_TO_BE_INSTALLED = 1 << 16
};

typedef void handler_t(int signal, siginfo_t *info, void *context);

/* What the program asked for, where the kernel has arch_dispatch.  That runs with every signal
   blocked: one that broke in would find the thread on our stack, and run its handler there.  */
static struct {
    handler_t *_Atomic handler;
    _Atomic uint64_t mask;
    _Atomic int flags;
} actions[LAST_SIGNAL + 1];

static handler_t *on_no_room;

static bool needs_dispatcher(int signal, uintptr_t handler, int flags)
{
    return signal_stack_is_hidden() && signal >= 1 && signal <= LAST_SIGNAL &&
           !(sys_signal_bit(signal) & SAMPLE_SIGNALS) && (flags & SA_ONSTACK) &&
           handler > (uintptr_t)SIG_IGN && handler != (uintptr_t)arch_dispatch;
}

static void remember(int signal, uintptr_t handler, uint64_t mask, int flags)
{
    actions[signal].mask = mask;
    actions[signal].flags = flags;
    actions[signal].handler = (handler_t *)handler;
}

void dispatch_stand_in(int signal, struct sigaction *action)
{
    if (!needs_dispatcher(signal, (uintptr_t)action->sa_sigaction, action->sa_flags))
        return;
    remember(signal, (uintptr_t)action->sa_sigaction, sys_mask_of(&action->sa_mask),
             action->sa_flags);
    action->sa_sigaction = arch_dispatch;
    action->sa_flags |= SA_SIGINFO;
    /* sigfillset would leave out the signals of samples.  */
    memset(&action->sa_mask, 0xff, sizeof action->sa_mask);
}

void dispatch_disguise(int signal, struct sigaction *action)
{
    if (action->sa_sigaction != arch_dispatch)
        return;
    action->sa_sigaction = actions[signal].handler;
    action->sa_flags &= ~SA_SIGINFO | actions[signal].flags;
    sys_put_mask(&action->sa_mask,
                 actions[signal].mask & ~(sys_signal_bit(SIGKILL) | sys_signal_bit(SIGSTOP)));
}

void dispatch_init(handler_t *no_room)
{
    on_no_room = no_room;
    for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
        struct arch_sigaction action = sys_get_action(signal);
        if (!needs_dispatcher(signal, action.handler, (int)action.flags))
            continue;
        remember(signal, action.handler, action.mask, (int)action.flags);
        action.handler = (uintptr_t)arch_dispatch;
        action.mask = UINT64_MAX;
        /* On 32-bit machines, a frame with a siginfo_t needs another way back.  */
        action.flags = (action.flags | SA_SIGINFO) & ~(unsigned long)HAS_RESTORER;
        arch_set_restorer(&action);
        sys_set_action(signal, &action);
    }
}

/* The signals that the kernel would block in the handler.  */
static uint64_t mask_for(int signal, const ucontext_t *context)
{
    uint64_t itself = sys_signal_bit(signal);
    return (sys_mask_of(&context->uc_sigmask) & ~itself) | actions[signal].mask |
           (actions[signal].flags & SA_NODEFER ? 0 : itself);
}

/* The next three functions run on the frame's final stack.  This one ends in a tail call.  */
static void enter(int signal, siginfo_t *info, void *context)
{
    handler_t *handler = actions[signal].handler;
    sys_set_signal_mask(mask_for(signal, context));
    handler(signal, info, context);
}

static void enter_disarmed(int signal, siginfo_t *info, void *context)
{
    stack_t armed = thread_current()->signal_stack.theirs;
    thread_current()->signal_stack.theirs = (stack_t){.ss_flags = SS_DISABLE};
    enter(signal, info, context);
    /* The handler may have switched context, and come back on another thread.  */
    sys_block_signals();
    if (thread_current())
        thread_current()->signal_stack.theirs = armed;
}

/* The kernel holds the program's stack until the handler returns.  */
static void enter_for_go(int signal, siginfo_t *info, void *context)
{
    const struct signal_stack *stack = &thread_current()->signal_stack;
    handler_t *handler = actions[signal].handler;
    signal_stack_withdraw(stack);
    sys_set_signal_mask(mask_for(signal, context) |
                        (signal_stack_is_cramped(&stack->theirs) ? SAMPLE_SIGNALS : 0));
    handler(signal, info, context);
}

/* Go asks the kernel directly for a thread's signal stack.  It takes ours for its own, and insists
   that handlers run on the one that the kernel holds.  It shows by what it makes of SIGURG, even
   when told to ignore that: these flags, with every signal blocked.  */
static bool has_go(void)
{
    const unsigned long go_flags = SA_ONSTACK | SA_SIGINFO | SA_RESTART;
    struct arch_sigaction action = sys_get_action(SIGURG);
    if (action.handler == (uintptr_t)arch_dispatch) {
        action.flags = (unsigned long)actions[SIGURG].flags;
        action.mask = actions[SIGURG].mask;
    }
    return (action.flags & go_flags) == go_flags && (action.mask & sys_signal_bit(SIGHUP)) &&
           (action.mask & sys_signal_bit(LAST_SIGNAL));
}

/* A fault here would end the process, so the kernel is made to write to each page first.  */
static bool is_writable(uintptr_t bottom, uintptr_t top)
{
    arch_reserve_stack(bottom, top);
    for (uintptr_t at = top - sizeof(uint64_t);; at -= SMALLEST_PAGE) {
        if (SYS(rt_sigprocmask, SIG_BLOCK, NULL, at < bottom ? bottom : at, sizeof(uint64_t)) ==
            -EFAULT)
            return false;
        if (at <= bottom)
            return true;
    }
}

/* Copy CALL's frame, which lies at the top of our stack, to where it would be without us.  SP is
   that of the interrupted code.  */
static bool move_frame(struct arch_handler_call *call, const struct signal_stack *stack,
                       uintptr_t sp)
{
    const stack_t *theirs = &stack->theirs;
    bool stays = !theirs->ss_size || signal_stack_holds(theirs, sp);
    uintptr_t top = stays ? sp - ARCH_RED_ZONE : (uintptr_t)theirs->ss_sp + theirs->ss_size;
    top &= -(uintptr_t)FRAME_ALIGNMENT;
    uintptr_t end = (uintptr_t)signal_stack_work_top(stack);
    size_t size = end - call->sp;
    uintptr_t bottom = top - size;
    if (top < size + SMALLEST_PAGE || (theirs->ss_size && !signal_stack_holds(theirs, bottom)) ||
        !is_writable(bottom, top))
        return false;
    /* Valgrind leaves a red zone above the frame, which is copied too.  */
    arch_reserve_stack(end - ARCH_RED_ZONE, end);
    memcpy((void *)bottom, (void *)call->sp, size);
    uintptr_t distance = bottom - call->sp;
    call->sp += distance;
    call->info += distance;
    call->context += distance;
    arch_context_moved((ucontext_t *)call->context, distance);
    return true;
}

void dispatch_prepare(struct arch_handler_call *call)
{
    /* Code that got past the wrappers has taken us for a handler to chain to.  */
    if (call->context != call->sp + ARCH_CONTEXT_OFFSET) {
        call->function = actions[(int)call->signal].handler;
        return;
    }
    call->function = enter;
    struct thread *thread = thread_current();
    if (!thread)
        return;
    const struct signal_stack *stack = &thread->signal_stack;
    uintptr_t sp = *(const uintptr_t *)(call->context + port_context_offset(PORT_SP));
    if (!signal_stack_holds(&stack->ours, call->sp) || signal_stack_holds(&stack->ours, sp))
        return;
    bool go = has_go();
    if (go && !stack->theirs.ss_size)
        return;
    if (!move_frame(call, stack, sp)) {
        call->function = on_no_room;
    } else if (go) {
        call->function = enter_for_go;
    } else {
        stack_t *seen = &((ucontext_t *)call->context)->uc_stack;
        *seen = stack->theirs;
        seen->ss_flags |= NOT_TO_BE_INSTALLED;
        if (seen->ss_size && ((unsigned)seen->ss_flags & SIGNAL_STACK_DISARMS))
            call->function = enter_disarmed;
    }
}
