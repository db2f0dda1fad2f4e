#include "runtime/sample/signal_stack.h"

#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/process/fatal_signals.h"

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

void signal_stack_init(void)
{
    frame_size = getauxval(AUXV_SIGNAL_FRAME_SIZE);
    if (!frame_size)
        frame_size = USUAL_FRAME_SIZE;
}

static void install_ours(const struct thread *thread)
{
    stack_t ours = thread_signal_stack(thread);
    SYS(sigaltstack, &ours, NULL);
}

/* Make THEIRS, which the kernel has accepted, safe for samples.  */
static void accommodate(struct thread *thread, const stack_t *theirs)
{
    thread->tiny_signal_stack = (stack_t){0};
    if (theirs->ss_flags & SS_DISABLE) {
        install_ours(thread);
    } else if (theirs->ss_size < frame_size + OUR_HANDLER_SIZE) {
        thread->tiny_signal_stack = *theirs;
        install_ours(thread);
    } else if (theirs->ss_size < 2 * frame_size + THEIR_HANDLER_SIZE) {
        signals_spare_signal_stacks();
    }
}

void signal_stack_provide(struct thread *thread)
{
    stack_t current = {.ss_flags = SS_DISABLE};
    SYS(sigaltstack, NULL, &current);
    if (current.ss_sp != thread_signal_stack(thread).ss_sp)
        accommodate(thread, &current);
}

static void disguise(const struct thread *thread, stack_t *stack)
{
    if (stack->ss_sp != thread_signal_stack(thread).ss_sp)
        return;
    int flags = stack->ss_flags;
    *stack = thread->tiny_signal_stack;
    stack->ss_flags = stack->ss_size ? flags : SS_DISABLE;
}

PUBLIC int sigaltstack(const stack_t *restrict ss, stack_t *restrict oss)
{
    struct thread *thread = state_in_charge() ? hook_view.thread : NULL;
    if (!thread || thread->tid != SYS(gettid))
        return real_libc()->sigaltstack(ss, oss);
    uint64_t mask = sys_block_signals();
    int result = real_libc()->sigaltstack(ss, oss);
    if (result == 0 && oss)
        disguise(thread, oss);
    if (result == 0 && ss)
        signal_stack_provide(thread);
    sys_set_signal_mask(mask);
    return result;
}
