/* A rule is inferred in one of two ways.  The first follows a path from the frame's pc to a return,
   and sees how the frame is taken down; that works anywhere in a prologue, epilogue or stub.  A
   function that never returns or loops through a switch may have no such path.  The second way then
   follows a path from an earlier prologue to the pc, and sees how the frame is built.  */
#include "runtime/unwind/infer/trace.h"

#include "runtime/unwind/cache.h"
#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/infer/path.h"

enum {
    /* Budgets in instructions.  Generated code gets little, as its rules cannot be cached.  */
    GENERATED_BUDGET = 256,
    PATH_BUDGET = 1500,
    PROLOGUES_BUDGET = 16000,
    /* Distances in bytes.  */
    FARTHEST_PROLOGUE = 256 << 10,
    SCAN_BLOCK = 512,
    SPLIT_PROLOGUE = 16,
    SPREAD_PROLOGUE = 128
};

static bool is_frame_pointer(unsigned number)
{
    return PORT_FRAME_POINTERS >> number & 1;
}

/* Whether the frame that ends at CFA held more than a return address during every call.  If not,
   the path ran past a call that never returns, into other code.  */
static bool has_room_for_calls(const struct path *path, struct value cfa)
{
    return !value_is_from(path->call_sp, cfa.base) ||
           (int64_t)cfa.offset - path->call_sp.offset > (int64_t)sizeof(uintptr_t);
}

/* Record in RULE that the caller's register NUMBER is VALUE, if a register rule can express it.  */
static bool add_value(struct unwind_rule *rule, unsigned number, struct value value,
                      struct value cfa)
{
    if (value.loaded && value.base == cfa.base)
        rule_add(rule, number, REGISTER_RULE_AT_OFFSET,
                 (intptr_t)((int64_t)value.offset - cfa.offset));
    else if (value.base >= PORT_REGISTERS || !value_is(value, value.base))
        return false;
    else if (value.base != number)
        rule_add(rule, number, REGISTER_RULE_REGISTER, value.base);
    return true;
}

/* The rule for the start of PATH, which leaves its function to return through register VIA.  */
static bool rule_by_leaving(const struct path *path, unsigned via, struct unwind_rule *rule)
{
    struct value cfa = path->registers[PORT_SP];
    if (via >= PORT_REGISTERS || cfa.base >= PORT_REGISTERS || cfa.loaded ||
        __builtin_add_overflow(cfa.offset, PORT_CALL_PUSHES, &cfa.offset) ||
        !has_room_for_calls(path, cfa))
        return false;
    struct value to = PORT_CALL_PUSHES ? path_top_of_stack(path) : path->registers[via];
    rule_begin(rule, RULE_TRACED, cfa.base, cfa.offset);
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (is_frame_pointer(number) && !add_value(rule, number, path->registers[number], cfa))
            rule_add(rule, number, REGISTER_RULE_UNDEFINED, 0);
    return add_value(rule, PORT_RETURN, to, cfa);
}

static bool offer_leaving(const struct trace *trace, const struct path *path, unsigned via,
                          struct unwind_rule *rule)
{
    return rule_by_leaving(path, via, rule) && trace->fits(trace, rule);
}

/* An indirect jump certainly leaves the function if it goes to the return address, or if the return
   address has just been reloaded from the stack.  Where the jump may instead be a switch, its rule
   is only kept in LAST_RESORT.  */
static bool offer_jump(const struct trace *trace, const struct paths *paths,
                       struct unwind_rule *rule, struct unwind_rule *last_resort)
{
    const struct path *path = &paths->current;
    if (!PORT_CALL_PUSHES && paths->via < PORT_REGISTERS) {
        struct value to = path->registers[paths->via];
        if ((to.loaded || value_is(to, PORT_RETURN)) &&
            offer_leaving(trace, path, paths->via, rule))
            return true;
    }
    if (!offer_leaving(trace, path, PORT_RETURN, rule))
        return false;
    if (path->registers[PORT_RETURN].loaded)
        return true;
    *last_resort = *rule;
    return false;
}

static bool trace_to_return(const struct trace *trace, struct paths *paths,
                            struct unwind_rule *rule, struct unwind_rule *last_resort)
{
    paths_begin(paths, &trace->memory->text, trace->frame->pc, 0,
                trace->object ? PATH_BUDGET : GENERATED_BUDGET);
    if (frame_has_called(trace->frame))
        path_note_call(&paths->current);
    for (enum path_event event; (event = paths_next(paths)) != PATH_NONE_LEFT;)
        if ((event == PATH_RETURN && offer_leaving(trace, &paths->current, paths->via, rule)) ||
            (event == PATH_INDIRECT && offer_jump(trace, paths, rule, last_resort)))
            return true;
    return false;
}

/* Record in RULE where PATH, which began at a function's entry, has put the caller's register
   NUMBER.  */
static bool add_origin(struct unwind_rule *rule, const struct path *path, unsigned number)
{
    for (const struct save *save = path->saves; save < path->saves + path->save_count; save++)
        if (value_is(save->value, number) && save->address.base == PORT_SP) {
            rule_add(rule, number, REGISTER_RULE_AT_OFFSET,
                     (intptr_t)((int64_t)save->address.offset - PORT_CALL_PUSHES));
            return true;
        }
    return value_is(path->registers[number], number);
}

/* The rule for the end of PATH, which began at a function's entry, in terms of register BASE.  */
static bool rule_by_entering(const struct path *path, unsigned base, struct unwind_rule *rule)
{
    struct value cfa = {.base = PORT_SP, .offset = PORT_CALL_PUSHES};
    if (!value_is_from(path->registers[base], PORT_SP) || !has_room_for_calls(path, cfa))
        return false;
    rule_begin(rule, RULE_TRACED, base,
               (intptr_t)((int64_t)cfa.offset - path->registers[base].offset));
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (is_frame_pointer(number) && !add_origin(rule, path, number))
            rule_add(rule, number, REGISTER_RULE_UNDEFINED, 0);
    if (!PORT_CALL_PUSHES)
        return add_origin(rule, path, PORT_RETURN);
    rule_add(rule, PORT_RETURN, REGISTER_RULE_AT_OFFSET, -PORT_CALL_PUSHES);
    return true;
}

static bool offer_entering(const struct trace *trace, const struct path *path,
                           struct unwind_rule *rule)
{
    if (rule_by_entering(path, PORT_SP, rule) && trace->fits(trace, rule))
        return true;
    for (unsigned base = 0; base < PORT_REGISTERS; base++)
        if (is_frame_pointer(base) && rule_by_entering(path, base, rule) &&
            trace->fits(trace, rule))
            return true;
    return false;
}

static bool keeps_return_address(const struct path *path)
{
    struct unwind_rule unused = {0};
    return PORT_CALL_PUSHES != 0 || add_origin(&unused, path, PORT_RETURN);
}

/* ARM's profiling hook is called after a push that the hook itself undoes.  */
static bool calls_hook(struct window *text, uintptr_t pc)
{
    struct instruction instruction;
    code_decode(text, pc, &instruction);
    return instruction.transparent && instruction.effect_count;
}

static bool grows_stack(struct window *text, uintptr_t pc)
{
    struct instruction instruction;
    code_decode(text, pc, &instruction);
    for (size_t i = 0; i < instruction.effect_count; i++) {
        const struct effect *effect = &instruction.effects[i];
        if (effect->kind == EFFECT_SET && effect->subject == PORT_SP && effect->base == PORT_SP)
            return effect->operand < 0 && !calls_hook(text, pc + instruction.size) &&
                   (PORT_CODE_ALIGNMENT > 1 || code_is_boundary(text, pc));
    }
    return false;
}

/* Whether PATH has undone the push that it began with.  It is then in an epilogue, which
   trace_to_return deals with, or else the push was of a call's arguments and no prologue.  */
static bool has_no_frame(const struct path *path)
{
    return value_is_from(path->registers[PORT_SP], PORT_SP) && path->registers[PORT_SP].offset >= 0;
}

/* Whether PATHS, which is at its goal, undoes its push before it has made two more calls.  */
static bool is_among_arguments(struct paths *paths)
{
    paths->goal = 0;
    paths->ended = false;
    for (int calls = 0; calls < 2; calls++) {
        enum path_event event = paths_next(paths);
        if (event != PATH_NONE_LEFT && has_no_frame(&paths->current))
            return true;
        if (event != PATH_CALL)
            break;
    }
    return false;
}

/* If not every path from ENTRY can be followed, the pc may be on one of the others.  Its frame is
   then that of the function's body, as a switch or a call shows it.  */
static bool trace_from(const struct trace *trace, struct paths *paths, uintptr_t entry,
                       struct unwind_rule *rule)
{
    struct path body;
    enum path_event body_event = PATH_NONE_LEFT;
    /* Where a call pushes its return address, any push may pass for a prologue.  */
    bool is_searched = PORT_CALL_PUSHES != 0 && entry != trace->entry &&
                       entry != trace->frame->pc && grows_stack(&trace->memory->text, entry);
    paths_begin(paths, &trace->memory->text, entry, trace->frame->pc, PATH_BUDGET);
    for (enum path_event event; (event = paths_next(paths)) != PATH_NONE_LEFT;) {
        const struct path *path = &paths->current;
        if (!keeps_return_address(path) || (is_searched && has_no_frame(path))) {
            paths->ended = true;
        } else if (event == PATH_GOAL) {
            return offer_entering(trace, path, rule) && !(is_searched && is_among_arguments(paths));
        } else if (event != PATH_RETURN &&
                   (body_event == PATH_NONE_LEFT ||
                    (event == PATH_INDIRECT && path->registers[PORT_SP].offset < 0))) {
            body = *path;
            body_event = event;
        }
    }
    return (body_event == PATH_INDIRECT ||
            (body_event == PATH_CALL && (paths->overflow || !paths->budget))) &&
           offer_entering(trace, &body, rule);
}

/* The nearest instruction that grows the stack, before PC and above LIMIT; or 0.  Blocks that have
   none are remembered, so that the many pcs of a huge function share one scan.  */
static uintptr_t previous_prologue(const struct trace *trace, uintptr_t pc, uintptr_t limit)
{
    struct unwind_rule nothing = {0};
    while (pc > limit) {
        uintptr_t mode = pc & PORT_MODE_BITS;
        uintptr_t block = ((pc - mode - 1) & -(uintptr_t)SCAN_BLOCK) + mode;
        struct cache_key key = cache_key(trace->object->serial, CACHE_PLAIN_BLOCK, block);
        bool entire = pc - block == SCAN_BLOCK;
        if (!cache_get(key, &nothing)) {
            window_move(&trace->memory->text, block, 1);
            while (pc > block) {
                pc -= PORT_CODE_ALIGNMENT;
                if (grows_stack(&trace->memory->text, pc))
                    return pc > limit ? pc : 0;
            }
            if (entire)
                cache_put(key, &nothing);
        }
        pc = block;
    }
    return 0;
}

/* A function with variable arguments may push them just before the prologue found at ENTRY.  Any
   function may have pushed its return address, with other work scheduled in between.  */
static void widen(const struct trace *trace, struct paths *paths, uintptr_t entry,
                  struct unwind_rule *rule)
{
    struct unwind_rule wider;
    bool unsaved = rule_return_slot(rule) < 0;
    uintptr_t earlier =
        previous_prologue(trace, entry, entry - (unsaved ? SPREAD_PROLOGUE : SPLIT_PROLOGUE));
    if (earlier && code_surely_runs_into(&trace->memory->text, earlier, entry) &&
        trace_from(trace, paths, earlier, &wider) && wider.cfa_register == rule->cfa_register &&
        (unsaved || rule_return_slot(&wider) == rule_return_slot(rule)))
        *rule = wider;
}

/* A function with no frame has no prologue, but the call that its caller made shows its entry.  */
static uintptr_t frameless_entry(const struct trace *trace)
{
    struct unwind_rule rule;
    struct frame caller = *trace->frame;
    uintptr_t entry = 0;
    rule_at_entry(&rule);
    if (!frame_has_called(trace->frame) && frame_step(&caller, trace->memory, &rule))
        code_follows_call(&trace->memory->text, caller.pc, &entry);
    return entry;
}

static bool trace_from_prologue(const struct trace *trace, struct paths *paths,
                                struct unwind_rule *rule)
{
    uintptr_t pc = trace->frame->pc;
    uintptr_t limit = trace->object->image.code.low - 1;
    if (pc - limit > FARTHEST_PROLOGUE)
        limit = pc - FARTHEST_PROLOGUE;
    uintptr_t frameless = frameless_entry(trace);
    uintptr_t entry = pc + PORT_CODE_ALIGNMENT;
    for (int budget = PROLOGUES_BUDGET; entry && budget > 0;) {
        uintptr_t previous = entry;
        entry = previous_prologue(trace, entry, limit);
        if (entry < frameless && frameless < previous && frameless > limit)
            entry = frameless;
        if (entry && trace_from(trace, paths, entry, rule)) {
            widen(trace, paths, entry, rule);
            return true;
        }
        budget -= PATH_BUDGET - paths->budget;
    }
    return false;
}

bool trace_rule(const struct trace *trace, struct unwind_rule *rule)
{
    struct paths paths;
    struct unwind_rule last_resort = {.kind = RULE_NONE};
    if (trace_to_return(trace, &paths, rule, &last_resort))
        return true;
    /* Where the entry is known, a search for one could only find a wrong one.  */
    if (trace->entry ? trace_from(trace, &paths, trace->entry, rule)
                     : trace->object && trace_from_prologue(trace, &paths, rule))
        return true;
    *rule = last_resort;
    return rule->kind != RULE_NONE;
}

bool trace_call(struct window *text, uintptr_t entry, struct range callees, bool by_stub,
                struct unwind_rule *rule)
{
    struct paths paths;
    paths_begin(&paths, text, entry, 0, PATH_BUDGET);
    for (enum path_event event; (event = paths_next(&paths)) != PATH_NONE_LEFT;)
        if (event == PATH_CALL && (!paths.callee || range_holds(callees, paths.callee) ||
                                   (by_stub && code_is_stub(text, paths.callee)))) {
            bool known = rule_by_entering(&paths.current, PORT_SP, rule);
            for (unsigned base = 0; base < PORT_REGISTERS && !known; base++)
                known = is_frame_pointer(base) && rule_by_entering(&paths.current, base, rule);
            if (!known)
                rule->kind = RULE_NONE;
            return true;
        }
    return false;
}
