#include "runtime/unwind/unwind.h"

#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/infer/recover.h"
#include "runtime/unwind/own_stack.h"
#include "runtime/unwind/recursion.h"

#include <string.h>

enum {
    STEPS_BEFORE_SHORTCUTS = 32,
    /* A walk ends because its steps lead outward.  Only so many need not, as at a signal.  */
    MOST_OTHER_STEPS = 512
};

/* makecontext is weak: musl has none, and a static program has it only if it calls it.  */
extern void make_context(ucontext_t *, void (*)(void), int, ...) __asm__("makecontext")
    __attribute__((weak, visibility("default")));

static void load_context(struct frame *frame, const ucontext_t *context)
{
    struct window window = window_in_place(context, sizeof *context);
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
    struct memory memory = {.stack = window_in_place(stack, sizeof stack)};
    struct frame frame;
    struct unwind_rule rule;
    load_context(&frame, &context);
    rule_at_entry(&rule);
    if (frame_step(&frame, &memory, &rule))
        walk_set_coroutine_start(frame.pc);
}

struct walk {
    struct walker walker;
    struct position at;
    struct folder folder;
    const struct range *known; /* of the calling thread's stack; NULL for a blocked thread */
    uintptr_t low_sp;          /* of the innermost frame that is on the same stack as AT */
    size_t steps, other_steps;
    struct shortcuts shortcuts; /* valid after STEPS_BEFORE_SHORTCUTS */
};

static uintptr_t sp_of(const struct walk *walk)
{
    return walk->at.frame.registers[PORT_SP];
}

static struct range direct_range(const struct walk *walk)
{
    return walk->known ? own_stack_above(walk->known, walk->low_sp) : (struct range){0};
}

static bool skip_recursion(struct walk *walk)
{
    if (++walk->steps < STEPS_BEFORE_SHORTCUTS)
        return true;
    if (walk->steps == STEPS_BEFORE_SHORTCUTS)
        memset(&walk->shortcuts, 0, sizeof walk->shortcuts);
    uintptr_t pc = walk->at.frame.pc;
    walk->walker.memory.direct = direct_range(walk);
    if (!recursion_skip(&walk->shortcuts, &walk->at.frame, &walk->walker.memory, &walk->folder))
        return false;
    if (walk->at.frame.pc != pc)
        walk_arrive(&walk->walker, &walk->at, false);
    return true;
}

static enum step step_by_rule(struct walk *walk)
{
    uintptr_t pc = walk->at.frame.pc;
    bool is_at_call = frame_has_called(&walk->at.frame);
    struct range direct = direct_range(walk);
    bool is_trusted = direct.high && is_at_call && own_stack_trusts(pc);
    walk->walker.memory.direct = is_trusted ? direct : (struct range){0};
    bool has_tables = walk->at.rule.kind != RULE_NONE;
    enum step step = walk_step(&walk->walker, &walk->at);
    if (step != STEP_MADE)
        return step;
    walk->folder.stack->inferred |= walk->walker.lacked_tables;
    /* Tables that had to be overruled would be tried first again.  */
    if (direct.high && is_at_call && !is_trusted &&
        !(has_tables && walk->walker.followed.kind == RULE_TRACED))
        own_stack_trust(pc);
    if (is_at_call && walk->steps >= STEPS_BEFORE_SHORTCUTS)
        recursion_learn(&walk->shortcuts, pc, &walk->walker.followed);
    return step;
}

static enum step step_by_search(struct walk *walk)
{
    uintptr_t between;
    if (!recover_step(&walk->walker, &walk->at, &between))
        return STEP_FAILED;
    walk->folder.stack->searched = true;
    return !between || folder_add(&walk->folder, between) ? STEP_MADE : STEP_FAILED;
}

/* Record the frame that WALK is at, and go on to one further out.  */
static enum step advance(struct walk *walk)
{
    if (!folder_add(&walk->folder, position_address(&walk->at)) || !skip_recursion(walk))
        return STEP_FAILED;
    uintptr_t sp = sp_of(walk);
    enum step step = step_by_rule(walk);
    if (step == STEP_FAILED && !walk->known)
        step = step_by_search(walk);
    if (walk->at.frame.interrupted || sp_of(walk) - sp > LARGEST_FRAME)
        walk->low_sp = sp_of(walk);
    walk->other_steps += sp_of(walk) <= sp;
    return walk->other_steps > MOST_OTHER_STEPS ? STEP_FAILED : step;
}

/* Fill STACK from the frame that WALK is at, reading through WINDOW.  */
static void walk_out(struct walk *walk, struct stack *stack, struct window window, bool may_fold)
{
    stack->depth = 0;
    stack->deep = stack->inferred = stack->searched = false;
    walk->folder = (struct folder){.stack = stack, .may_fold = may_fold};
    walk->low_sp = sp_of(walk);
    walk->steps = walk->other_steps = 0;
    walker_init(&walk->walker, window);
    walk_arrive(&walk->walker, &walk->at, false);
    enum step step = STEP_MADE;
    while (step == STEP_MADE)
        step = advance(walk);
    stack->whole = step == STEP_OUTERMOST;
    stack->skipped = stack->deep && !may_fold;
    stack->outermost_sp = sp_of(walk);
}

void unwind_own(struct stack *stack, const ucontext_t *context, struct range *known, bool may_fold)
{
    uint8_t bytes[READ_GRANULE / 2];
    struct window window = WINDOW_OVER(bytes);
    window.lasting = true;
    struct walk walk;
    walk.known = known;
    load_context(&walk.at.frame, context);
    walk_out(&walk, stack, window, may_fold);
    struct range frames = {walk.low_sp, sp_of(&walk)};
    if (stack->whole && own_stack_lacks(known, frames) &&
        walk_is_thread_start(&walk.walker, &walk.at))
        own_stack_learn(known, frames);
}

static bool follows_short_system_call(uintptr_t pc)
{
    uint8_t bytes[256];
    struct window text = WINDOW_OVER(bytes);
    struct instruction instruction;
    code_decode(&text, pc - PORT_CODE_ALIGNMENT, &instruction);
    return instruction.flow == FLOW_SYSTEM_CALL;
}

void unwind_blocked(struct stack *stack, uintptr_t sp, uintptr_t pc, struct window *copy)
{
    struct walk walk = {.at.frame = {.pc = pc, .interrupted = true}};
    frame_set(&walk.at.frame, PORT_SP, sp);
    /* The kernel does not say which instruction set the thread was in, but the length of the system
       call instruction shows it.  */
    if (PORT_MODE_BITS && follows_short_system_call(pc | PORT_MODE_BITS))
        walk.at.frame.pc |= PORT_MODE_BITS;
    walk_out(&walk, stack, *copy, true);
    *copy = walk.walker.memory.stack;
}
