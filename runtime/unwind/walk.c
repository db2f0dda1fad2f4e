#include "runtime/unwind/walk.h"

#include "runtime/base/sys.h"
#include "runtime/unwind/cache.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/infer/trace.h"
#include "runtime/unwind/port.h"

#include <sys/syscall.h>

enum {
    /* Inferring a rule may fail because of one odd stack, so it is tried again.  A failure can take
       milliseconds, so the interval between retries doubles, up to this many visits.  */
    LONGEST_RETRY_PERIOD = 1024
};

static uintptr_t coroutine_start;

void walk_set_coroutine_start(uintptr_t pc)
{
    coroutine_start = pc;
}

void walker_init(struct walker *walker, struct window stack)
{
    walker->memory = (struct memory){.stack = stack, .text = WINDOW_OVER(walker->text_bytes[0])};
    /* Reading the tables goes back and forth between a function's entry and the common one.  */
    walker->memory.text.earlier.bytes = walker->text_bytes[1];
    walker->memory.stack.tid = walker->memory.text.tid = (int)SYS(gettid);
    walker->checked = NULL;
}

static struct window *text_of(struct walker *walker, const struct object *object)
{
    walker->memory.text.lasting = object && object->permanent;
    return &walker->memory.text;
}

static bool port_rule(struct window *text, const struct position *at, struct unwind_rule *rule)
{
    return PORT_TABLE_SEGMENT != 0 && at->object &&
           port_table_rule(text, at->object->image.port_table, frame_site(&at->frame), rule);
}

/* Recognise an outermost frame that has no tables.  A process's is just after the entry point; a
   thread's makes the exit system call when the thread's routine returns.  */
static bool is_outermost(struct window *text, const struct position *at, long system_call)
{
    return (system_call == SYS_exit && !at->frame.interrupted) ||
           (at->object->starts_process &&
            code_runs_into(text, at->object->image.entry, at->frame.pc));
}

bool walk_is_thread_start(struct walker *walker, const struct position *at)
{
    struct window *text = text_of(walker, at->object);
    return at->object && is_outermost(text, at, code_system_call(text, at->frame.pc));
}

/* The number of the system call at which FRAME was interrupted, if set just before; or -1.  */
static long pending_system_call(struct window *text, const struct frame *frame)
{
    struct instruction instruction;
    code_decode(text, frame->pc, &instruction);
    if (!frame->interrupted || instruction.flow != FLOW_SYSTEM_CALL)
        return -1;
    long number = -1;
    for (size_t back = PORT_CODE_ALIGNMENT; back <= PORT_LONGEST_CALL && number < 0;
         back += PORT_CODE_ALIGNMENT)
        if (code_runs_into(text, frame->pc - back, frame->pc))
            number = code_system_call(text, frame->pc - back);
    return number;
}

static void describe_without_tables(struct window *text, struct position *at, long system_call)
{
    intptr_t offset;
    if (port_signal_return(pending_system_call(text, &at->frame), &offset))
        rule_begin(&at->rule, RULE_CONTEXT, PORT_SP, offset);
    else
        rule_begin(&at->rule, is_outermost(text, at, system_call) ? RULE_OUTERMOST : RULE_NONE,
                   PORT_SP, 0);
}

static void describe(struct window *text, struct position *at)
{
    const struct frame *frame = &at->frame;
    struct unwind_rule *rule = &at->rule;
    long system_call = code_system_call(text, frame->pc);
    intptr_t offset;
    uintptr_t callee;
    struct fde fde;
    if (port_signal_return(system_call, &offset))
        rule_begin(rule, RULE_CONTEXT, PORT_SP, offset);
    else if (frame->pc == coroutine_start && coroutine_start)
        rule_begin(rule, RULE_PLANTED, PORT_SP, 0);
    else if (!frame->interrupted && !code_follows_call(text, frame->pc, &callee))
        rule_begin(rule, RULE_NO_CALL, PORT_SP, 0);
    else if (!at->object)
        rule_begin(rule, RULE_NONE, PORT_SP, 0);
    else if (at->object->permanent && code_runs_into(text, coroutine_start, frame->pc))
        rule_begin(rule, RULE_OUTERMOST, PORT_SP, 0);
    else if (!(eh_frame_find(text, at->object, frame_site(frame), &fde) &&
               cfi_rule(text, &fde, frame_site(frame), rule)) &&
             !(!frame->interrupted && port_rule(text, at, rule)))
        describe_without_tables(text, at, system_call);
}

static struct cache_key key_of(const struct position *at, enum cache_subject subject)
{
    return cache_key(at->object->serial, subject + at->frame.interrupted, at->frame.pc);
}

bool walk_arrive(struct walker *walker, struct position *at, bool guessed)
{
    at->object = objects_find_code(frame_site(&at->frame), guessed, &walker->checked);
    if (!at->object) {
        describe(text_of(walker, NULL), at);
        if (guessed && !at->frame.interrupted)
            return at->rule.kind == RULE_CONTEXT;
    } else if (!cache_get(key_of(at, CACHE_TABLE), &at->rule)) {
        describe(text_of(walker, at->object), at);
        cache_put(key_of(at, CACHE_TABLE), &at->rule);
    }
    return at->rule.kind != RULE_NO_CALL;
}

/* Every frame that has made a call takes up stack.  A signal may have come from another stack.  */
static bool is_outward(const struct frame *frame, const struct frame *caller)
{
    uintptr_t sp = frame->registers[PORT_SP];
    return caller->interrupted || caller->registers[PORT_SP] >= sp + frame_has_called(frame);
}

/* Data can pass for code that follows a call, so a guess may lead only to known objects, except
   from generated code to more of it.  */
static bool follow(struct walker *walker, const struct position *at, const struct unwind_rule *rule,
                   struct position *caller)
{
    text_of(walker, at->object);
    caller->frame = at->frame;
    bool followed = frame_step(&caller->frame, &walker->memory, rule) &&
                    is_outward(&at->frame, &caller->frame) &&
                    walk_arrive(walker, caller, rule->kind == RULE_TRACED && at->object);
    text_of(walker, at->object);
    return followed;
}

struct attempt {
    struct walker *walker;
    const struct position *at;
    bool refused; /* some rule was tried and gave no plausible caller */
};

static bool lacks_return_register(const struct frame *frame)
{
    return !PORT_CALL_PUSHES && frame->interrupted && !frame_knows(frame, PORT_RETURN);
}

static bool fits(const struct trace *trace, const struct unwind_rule *rule)
{
    struct attempt *attempt = trace->data;
    struct position caller;
    /* A blocked leaf's return address is in a register that we cannot read, so this rule cannot be
       checked.  Accept it: later candidates would fit only by chance.  */
    if (lacks_return_register(trace->frame) && rule_return_slot(rule) < 0)
        return true;
    bool followed = follow(attempt->walker, attempt->at, rule, &caller);
    attempt->refused |= !followed;
    return followed;
}

uintptr_t walk_function_entry(struct walker *walker, const struct position *at)
{
    struct fde fde;
    if (!at->object ||
        !eh_frame_find(text_of(walker, at->object), at->object, frame_site(&at->frame), &fde))
        return 0;
    return fde.code.low | (at->frame.pc & PORT_MODE_BITS);
}

/* Infer RULE from the code, or else take it from the port's own table, which is exact only at
   calls.  True if a rule fitted and none was refused before it.  */
static bool guess(struct walker *walker, const struct position *at, struct unwind_rule *rule)
{
    walker->memory.direct = (struct range){0};
    struct attempt attempt = {walker, at, false};
    struct trace trace = {.memory = &walker->memory,
                          .frame = &at->frame,
                          .object = at->object,
                          .entry = walk_function_entry(walker, at),
                          .fits = fits,
                          .data = &attempt};
    struct window *text = text_of(walker, at->object);
    if (trace_rule(&trace, rule) || (port_rule(text, at, rule) && fits(&trace, rule)))
        return !attempt.refused;
    if (at->object)
        rule_begin(rule, RULE_NONE, PORT_SP, 0);
    else
        rule_by_frame_pointer(rule);
    return false;
}

/* Cache the failure as a RULE_NONE, whose cfa_offset counts the visits to this pc.  follow_code
   retries when that count is a power of two.  */
static void remember_failure(const struct position *at, int32_t earlier)
{
    struct unwind_rule none;
    rule_begin(&none, RULE_NONE, PORT_SP,
               earlier + 1 < 2 * LONGEST_RETRY_PERIOD ? earlier + 1 : LONGEST_RETRY_PERIOD);
    cache_put(key_of(at, CACHE_TRACED), &none);
}

static bool follow_code(struct walker *walker, const struct position *at, struct unwind_rule *rule,
                        struct position *caller)
{
    bool cached = at->object && cache_get(key_of(at, CACHE_TRACED), rule);
    if (cached && follow(walker, at, rule, caller))
        return true;
    bool has_worked = cached && rule->kind != RULE_NONE;
    int32_t failures = cached && !has_worked ? rule->cfa_offset : 0;
    bool is_due = (failures & (failures - 1)) == 0; /* 0, 1, 2, 4... */
    bool first_choice = is_due && guess(walker, at, rule);
    /* After a false frame, a second choice may fit by chance, so it must not replace a cached rule
       that has worked.  Record a failure only if no rule has worked here and the return register
       was available.  */
    if (at->object && rule->kind != RULE_NONE && (first_choice || !has_worked))
        cache_put(key_of(at, CACHE_TRACED), rule);
    else if (at->object && !has_worked && !lacks_return_register(&at->frame))
        remember_failure(at, failures);
    return follow(walker, at, rule, caller);
}

bool walk_step_by_table(struct walker *walker, struct position *at)
{
    struct position caller;
    if (!follow(walker, at, &at->rule, &caller))
        return false;
    walker->followed = at->rule;
    walker->lacked_tables = false;
    *at = caller;
    return true;
}

/* Whether AT's rule from the tables needs a register that is unknown.  */
static bool lacks_register(const struct position *at)
{
    return !frame_knows(&at->frame, at->rule.cfa_register) || lacks_return_register(&at->frame);
}

enum step walk_step(struct walker *walker, struct position *at)
{
    if (at->rule.kind == RULE_OUTERMOST || at->rule.kind == RULE_PLANTED)
        return STEP_OUTERMOST;
    if (walk_step_by_table(walker, at))
        return STEP_MADE;
    struct position caller;
    if (follow_code(walker, at, &walker->followed, &caller)) {
        /* A blocked thread may lack only the register that its tables name.  */
        walker->lacked_tables = at->rule.kind != RULE_CALL || !lacks_register(at);
        *at = caller;
        return STEP_MADE;
    }
    /* Coroutine libraries end their stacks with a return address of zero.  */
    caller.frame = at->frame;
    return frame_step(&caller.frame, &walker->memory, &at->rule) && !caller.frame.pc
               ? STEP_OUTERMOST
               : STEP_FAILED;
}

uintptr_t position_address(const struct position *at)
{
    /* These return addresses follow no call, so the byte before may be in another function.  */
    if (at->rule.kind == RULE_CONTEXT || at->rule.kind == RULE_PLANTED)
        return at->frame.pc & ~(uintptr_t)PORT_MODE_BITS;
    return frame_site(&at->frame);
}
