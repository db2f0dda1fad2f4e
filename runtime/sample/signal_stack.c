#include "runtime/sample/signal_stack.h"

#include "runtime/base/sys.h"
#include "runtime/sample/sample_signal.h"

#include <sys/auxv.h>

enum {
    AUXV_SIGNAL_FRAME_SIZE = 51, /* AT_MINSIGSTKSZ */
    /* For kernels that do not say; enough for AVX-512.  */
    USUAL_FRAME_SIZE = 3700,
    /* What our handlers use before they move to a stack of their own.  */
    OUR_HANDLER_SIZE = 768,
    THEIR_HANDLER_SIZE = 16 << 10
};

static size_t frame_size;
static atomic_bool any_cramped;

void signal_stack_init(void)
{
    frame_size = getauxval(AUXV_SIGNAL_FRAME_SIZE);
    if (!frame_size)
        frame_size = USUAL_FRAME_SIZE;
}

stack_t signal_stack_ours(const struct signal_stack *stack)
{
    return (stack_t){.ss_sp = stack->memory + SIGNAL_GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE};
}

bool signal_stack_has_room(const struct signal_stack *stack)
{
    uintptr_t room =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack->memory - SIGNAL_GUARD_SIZE;
    return room >= WORK_STACK_SIZE && room < SIGNAL_STACK_SIZE;
}

void signal_stack_run(struct signal_stack *stack, ucontext_t *context, void (*work)(void *),
                      void *data)
{
    /* A thread that was attached inside a handler lost its signal stack on the way out.  */
    if (context->uc_stack.ss_flags & SS_DISABLE)
        context->uc_stack = signal_stack_ours(stack);
    if (signal_stack_has_room(stack))
        work(data);
    else
        arch_call_on_stack(data, work, signal_stack_work_top(stack));
}

bool signal_stack_any_cramped(void)
{
    return any_cramped;
}

static void block_samples_in_handlers(void)
{
    if (atomic_exchange(&any_cramped, true))
        return;
    for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
        struct arch_sigaction action = sys_get_action(signal);
        if ((action.flags & SA_ONSTACK) && !(action.mask & sys_signal_bit(SAMPLER_SIGNAL)) &&
            signal != SAMPLER_SIGNAL) {
            action.mask |= sys_signal_bit(SAMPLER_SIGNAL);
            sys_set_action(signal, &action);
        }
    }
}

void signal_stack_provide(struct signal_stack *stack)
{
    stack_t ours = signal_stack_ours(stack);
    stack_t theirs = {.ss_flags = SS_DISABLE};
    SYS(sigaltstack, NULL, &theirs);
    if (theirs.ss_sp == ours.ss_sp)
        return;
    stack->tiny = (stack_t){0};
    if (theirs.ss_flags & SS_DISABLE) {
        SYS(sigaltstack, &ours, NULL);
    } else if (theirs.ss_size < frame_size + OUR_HANDLER_SIZE) {
        stack->tiny = theirs;
        SYS(sigaltstack, &ours, NULL);
    } else if (theirs.ss_size < 2 * frame_size + THEIR_HANDLER_SIZE) {
        block_samples_in_handlers();
    }
}

void signal_stack_disguise(const struct signal_stack *stack, stack_t *seen)
{
    if (seen->ss_sp != signal_stack_ours(stack).ss_sp)
        return;
    int flags = seen->ss_flags;
    *seen = stack->tiny;
    seen->ss_flags = seen->ss_size ? flags : SS_DISABLE;
}
