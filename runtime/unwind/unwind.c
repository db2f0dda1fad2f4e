#include "runtime/unwind/unwind.h"

#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/infer/recover.h"

/* makecontext is weak: musl has none, and a static program has it only if it calls it.  */
extern void make_context(ucontext_t *, void (*)(void), int, ...) __asm__("makecontext")
    __attribute__((weak, visibility("default")));

static void load_context(struct frame *frame, const ucontext_t *context)
{
    struct window window = {(uint8_t *)context, 0, (uintptr_t)context, sizeof *context, true};
    frame_from_context(frame, &window, (uintptr_t)context);
}

/* Find out what a coroutine returns to, by making one that never runs.  */
void unwind_init(void)
{
    if (!make_context)
        return;
    _Alignas(16) uint8_t stack[256];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    make_context(&context, unwind_init, 0);
    struct memory memory = {.stack = {stack, 0, (uintptr_t)stack, sizeof stack, true}};
    struct frame frame;
    struct unwind_rule rule;
    load_context(&frame, &context);
    rule_at_entry(&rule);
    if (frame_step(&frame, &memory, &rule))
        walk_set_coroutine_start(frame.pc);
}

static void walk(struct stack *stack, struct position *at, bool own_stack)
{
    struct walker walker;
    walker_init(&walker, own_stack);
    walk_arrive(&walker, at, false);
    stack->depth = 0;
    enum step step = STEP_MADE;
    while (step == STEP_MADE && stack->depth < UNWIND_MAX_DEPTH) {
        stack->pcs[stack->depth++] = position_address(at);
        step = walk_step(&walker, at);
        uintptr_t between;
        if (step == STEP_FAILED && !own_stack && recover_step(&walker, at, &between)) {
            step = STEP_MADE;
            if (between && stack->depth < UNWIND_MAX_DEPTH)
                stack->pcs[stack->depth++] = between;
        }
    }
    stack->whole = step == STEP_OUTERMOST;
}

void unwind_interrupted(struct stack *stack, const ucontext_t *context)
{
    struct position at;
    load_context(&at.frame, context);
    walk(stack, &at, true);
}

static bool follows_short_system_call(uintptr_t pc)
{
    uint8_t bytes[256];
    struct window text = WINDOW_OVER(bytes);
    struct instruction instruction;
    code_decode(&text, pc - PORT_CODE_ALIGNMENT, &instruction);
    return instruction.flow == FLOW_SYSTEM_CALL;
}

void unwind_blocked(struct stack *stack, uintptr_t sp, uintptr_t pc)
{
    struct position at = {.frame = {.pc = pc, .interrupted = true}};
    frame_set(&at.frame, PORT_SP, sp);
    /* The kernel does not say which instruction set the thread was in, but the length of the system
       call instruction shows it.  */
    if (PORT_MODE_BITS && follows_short_system_call(pc | PORT_MODE_BITS))
        at.frame.pc |= PORT_MODE_BITS;
    walk(stack, &at, false);
}
