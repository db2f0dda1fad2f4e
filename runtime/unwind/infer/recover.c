/* A stack holds many stale return addresses of finished calls.  So a candidate is accepted only if
   the call before it agrees with the frame, and the rest of the stack unwinds from it.  */
#include "runtime/unwind/infer/recover.h"

#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/infer/trace.h"
#include "runtime/unwind/port.h"

enum {
    WORD = sizeof(uintptr_t),
    LARGEST_VARIABLE_FRAME = 128 << 10,
    LARGEST_LOST_FRAME = 4 << 10,
    LARGEST_LIBRARY_FRAME = 512,
    LARGEST_LEAF = 1 << 10,
    MOST_FRAMES = 1 << 20,
    START_FRAMES = 3 /* libc's, outside main or a thread's routine */
};

static bool ends_within(struct walker *walker, struct position at, size_t frames)
{
    enum step step = STEP_MADE;
    while (step == STEP_MADE && frames--)
        step = walk_step(walker, &at);
    return step == STEP_OUTERMOST;
}

/* A cheap first test of a candidate return address, before any code is decoded.  */
static bool is_in_object(uintptr_t pc)
{
    const struct object *object = object_table_find(pc);
    return object && range_holds(object->image.code, pc);
}

static uintptr_t callee_of(struct walker *walker, const struct position *at)
{
    uintptr_t callee;
    code_follows_call(&walker->memory.text, at->frame.pc, &callee);
    return callee;
}

/* The frame has a variable size, through alloca or alignment, so try each frame pointer.  */
static bool find_frame_pointer(struct walker *walker, struct position *at)
{
    uintptr_t entry = walk_function_entry(walker, at);
    uintptr_t sp = at->frame.registers[PORT_SP];
    for (uintptr_t offset = 0; entry && offset < LARGEST_VARIABLE_FRAME; offset += WORD) {
        struct frame frame = at->frame;
        frame_set(&frame, PORT_FP, sp + offset);
        struct frame outer = frame;
        uintptr_t word;
        if (!window_word(&walker->memory.stack, sp + offset, &word))
            return false;
        if (!frame_step(&outer, &walker->memory, &at->rule) || !is_in_object(outer.pc))
            continue;
        struct position caller = *at;
        caller.frame = frame;
        if (!walk_step_by_table(walker, &caller))
            continue;
        /* An indirect call does not name its callee, so accept one only in libc's start
           routines.  */
        uintptr_t callee = callee_of(walker, &caller);
        if ((callee == entry || !callee) &&
            ends_within(walker, caller, callee ? MOST_FRAMES : START_FRAMES)) {
            *at = caller;
            return true;
        }
    }
    return false;
}

static struct frame frame_at(uintptr_t pc, uintptr_t sp)
{
    struct frame frame = {.pc = pc};
    frame_set(&frame, PORT_SP, sp);
    return frame;
}

/* FOUND has the return address in SLOT, of a call into another object.  The callee's frame is of
   unknown size, so try each.  */
static bool find_stack_pointer(struct walker *walker, struct position *found, uintptr_t slot)
{
    for (uintptr_t size = WORD; size <= LARGEST_LIBRARY_FRAME; size += WORD) {
        found->frame = frame_at(found->frame.pc, slot + size);
        if ((slot + size) % (2 * WORD) == 0 && ends_within(walker, *found, MOST_FRAMES))
            return true;
    }
    return false;
}

/* Whether FOUND, whose pc is in SLOT and whose sp is LEAF's CFA, called the function that called
   LEAF.  Its sp is then put right.  */
static bool is_grandparent(struct walker *walker, const struct position *leaf,
                           struct position *found, uintptr_t slot, uintptr_t *between)
{
    struct window *text = &walker->memory.text;
    uintptr_t pc = found->frame.pc;
    uintptr_t callee = callee_of(walker, found);
    *between = 0;
    if (!callee || code_is_stub(text, callee))
        return find_stack_pointer(walker, found, slot);
    struct range near_leaf = {leaf->frame.pc - LARGEST_LEAF, leaf->frame.pc};
    struct unwind_rule rule;
    if (!trace_call(text, callee, near_leaf, found->object != leaf->object, &rule))
        return false;
    *between = callee & ~(uintptr_t)PORT_MODE_BITS;
    if (rule.kind == RULE_NONE)
        return find_stack_pointer(walker, found, slot);
    /* Where either frame is of unknown size, only the slot itself shows where this one lies.  */
    if (rule.cfa_register != PORT_SP || leaf->rule.kind != RULE_CALL)
        frame_set(&found->frame, rule.cfa_register, slot - (uintptr_t)rule_return_slot(&rule));
    return frame_step(&found->frame, &walker->memory, &rule) && found->frame.pc == pc &&
           ends_within(walker, *found, MOST_FRAMES);
}

/* A leaf has its return address in a register, so its caller is lost.  The next return address on
   the stack is the caller's own, and the call before that names the lost function.  */
static bool find_lost_caller(struct walker *walker, struct position *at, uintptr_t *between)
{
    uintptr_t sp = at->frame.registers[PORT_SP];
    if (at->rule.kind == RULE_CALL && at->rule.cfa_register == PORT_SP)
        sp += (uintptr_t)(intptr_t)at->rule.cfa_offset;
    uintptr_t word;
    for (uintptr_t slot = sp;
         slot - sp < LARGEST_LOST_FRAME && window_word(&walker->memory.stack, slot, &word);
         slot += WORD) {
        struct position found = {.frame = frame_at(port_strip_signature(word), sp)};
        if (is_in_object(found.frame.pc) && walk_arrive(walker, &found, true) &&
            is_grandparent(walker, at, &found, slot, between)) {
            *at = found;
            return true;
        }
    }
    return false;
}

bool recover_step(struct walker *walker, struct position *at, uintptr_t *between)
{
    *between = 0;
    if (at->rule.kind == RULE_CALL && at->rule.cfa_register != PORT_SP)
        return !frame_knows(&at->frame, PORT_FP) && find_frame_pointer(walker, at);
    return !PORT_CALL_PUSHES && at->frame.interrupted && !frame_knows(&at->frame, PORT_RETURN) &&
           find_lost_caller(walker, at, between);
}
