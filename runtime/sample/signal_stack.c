#include "runtime/sample/signal_stack.h"

#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/sample/sample_signal.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    AUXV_SIGNAL_FRAME_SIZE = 51, /* AT_MINSIGSTKSZ */
    ADVICE_GUARD = 102,          /* MADV_GUARD_INSTALL */
    /* For kernels that do not say; enough for AVX-512.  */
    USUAL_FRAME_SIZE = 3700,
    /* What our handlers use before they move to a stack of their own.  */
    OUR_HANDLER_SIZE = 768,
    THEIR_HANDLER_SIZE = 16 << 10,
    /* What a sample needs below its signal frame.  */
    WORK_SIZE = 40 << 10,
    /* The odd half page lets the stack's top share a page with whatever follows.  */
    SMALL_STACK_SIZE = 46 << 10,
    /* Where the stack cannot be hidden, the program's SA_ONSTACK handlers run on it too.  */
    LARGE_STACK_SIZE = 254 << 10
};

static size_t frame_size;
static size_t guard_size;
static size_t stack_size;
static bool hidden;

static bool is_wrapped(const char *name, uintptr_t linked)
{
    uintptr_t found = (uintptr_t)real_libc_lookup(RTLD_DEFAULT, name);
    return state_is_runtime_code(found ? found : linked);
}

void signal_stack_init(void)
{
    hidden = is_wrapped("sigaction", (uintptr_t)sigaction) &&
             is_wrapped("sigaltstack", (uintptr_t)sigaltstack);
    frame_size = getauxval(AUXV_SIGNAL_FRAME_SIZE);
    if (!frame_size)
        frame_size = USUAL_FRAME_SIZE;
    guard_size = getauxval(AT_PAGESZ);
    stack_size = (hidden ? SMALL_STACK_SIZE : LARGE_STACK_SIZE) + (frame_size + 4095) / 4096 * 4096;
}

bool signal_stack_is_hidden(void)
{
    return hidden;
}

size_t signal_stack_memory_size(void)
{
    return guard_size + stack_size;
}

void signal_stack_guard(char *memory)
{
    /* From Linux 6.13 on, a guard need not split the mapping.  */
    if (SYS(madvise, memory, guard_size, ADVICE_GUARD) != 0)
        SYS(mprotect, memory, guard_size, PROT_NONE);
}

struct signal_stack signal_stack_in(char *memory)
{
    return (struct signal_stack){.ours = {.ss_sp = memory + guard_size, .ss_size = stack_size},
                                 .theirs = {.ss_flags = SS_DISABLE}};
}

bool signal_stack_is_cramped(const stack_t *theirs)
{
    return theirs->ss_size < 2 * frame_size + THEIR_HANDLER_SIZE;
}

static void block_samples_in_handlers(void)
{
    static atomic_bool done;
    if (atomic_exchange(&done, true))
        return;
    for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
        struct arch_sigaction action = sys_get_action(signal);
        if ((action.flags & SA_ONSTACK) && (~action.mask & SAMPLE_SIGNALS) &&
            !(sys_signal_bit(signal) & SAMPLE_SIGNALS)) {
            action.mask |= SAMPLE_SIGNALS;
            sys_set_action(signal, &action);
        }
    }
}

static stack_t held_by_kernel(void)
{
    stack_t held = {.ss_flags = SS_DISABLE};
    SYS(sigaltstack, NULL, &held);
    return held;
}

static void install_ours(void *stack)
{
    SYS(sigaltstack, &((struct signal_stack *)stack)->ours, NULL);
}

/* Put our stack in the place of the one that the kernel holds.  Unless ALWAYS, one that can take a
   sample is left there.  */
static void take_over(struct signal_stack *stack, bool always)
{
    stack_t held = held_by_kernel();
    if (held.ss_sp == stack->ours.ss_sp)
        return;
    if (!always && held.ss_size >= frame_size + OUR_HANDLER_SIZE) {
        stack->theirs = (stack_t){.ss_flags = SS_DISABLE};
        if (signal_stack_is_cramped(&held))
            block_samples_in_handlers();
        return;
    }
    stack->theirs = held;
    stack->theirs.ss_flags &= ~SS_ONSTACK;
    /* The kernel refuses to replace a stack from under its caller.  */
    if (held.ss_flags & SS_ONSTACK)
        arch_call_on_stack(stack, install_ours, signal_stack_work_top(stack));
    else
        install_ours(stack);
}

/* Most threads have no stack yet, and then one system call does.  False if nothing has changed.  */
static bool install_as_first(struct signal_stack *stack)
{
    stack_t held = {0};
    /* From on our stack, the other could not be put back.  */
    if (signal_stack_holds(&stack->ours, (uintptr_t)__builtin_frame_address(0)) ||
        SYS(sigaltstack, &stack->ours, &held) != 0)
        return false;
    if (!(held.ss_flags & SS_DISABLE)) {
        SYS(sigaltstack, &held, NULL);
        return false;
    }
    stack->theirs = held;
    return true;
}

/* A stack that a later thread has before its routine runs is a sanitizer's.  That may bypass the
   wrapper at the thread's end, and then unmaps whichever stack the kernel holds.  */
void signal_stack_provide(struct signal_stack *stack, int tid)
{
    if (!install_as_first(stack))
        take_over(stack, hidden && !state.forked && tid == state.pid);
}

bool signal_stack_withdraw(const struct signal_stack *stack)
{
    return held_by_kernel().ss_sp == stack->ours.ss_sp &&
           SYS(sigaltstack, &stack->theirs, NULL) == 0;
}

/* The kernel gets the program's stack for the length of the call, so the answers and errors are the
   kernel's own.  */
int signal_stack_change(struct signal_stack *stack, const stack_t *wanted, stack_t *old)
{
    uint64_t mask = sys_block_signals();
    bool withdrawn = signal_stack_withdraw(stack);
    int result = real_libc()->sigaltstack(wanted, old);
    if (withdrawn || (wanted && result == 0))
        take_over(stack, hidden);
    sys_set_signal_mask(mask);
    return result;
}

void signal_stack_run(struct signal_stack *stack, ucontext_t *context, void (*work)(void *),
                      void *data)
{
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    if (signal_stack_holds(&stack->ours, sp)) {
        if (sp - (uintptr_t)stack->ours.ss_sp >= WORK_SIZE)
            work(data);
        return;
    }
    /* A thread that was attached inside a handler got its earlier stack back on the way out.  The
       return from this handler installs ours again.  */
    if ((context->uc_stack.ss_flags & SS_DISABLE) || context->uc_stack.ss_sp == stack->theirs.ss_sp)
        context->uc_stack = stack->ours;
    arch_call_on_stack(data, work, signal_stack_work_top(stack));
}
