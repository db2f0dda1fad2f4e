/* Unwind rules worked out from the machine code itself, for functions that no table describes.  */
#ifndef RUNTIME_UNWIND_INFER_TRACE_H
#define RUNTIME_UNWIND_INFER_TRACE_H

#include "runtime/objects/object.h"
#include "runtime/unwind/frame.h"

struct trace {
    struct memory *memory;
    const struct frame *frame;
    const struct object *object; /* that holds the frame's code; NULL for generated code */
    uintptr_t entry;             /* where its function may begin, or 0 */
    /* Whether RULE leads to a place that the frame can return to.  */
    bool (*fits)(const struct trace *trace, const struct unwind_rule *rule);
    void *data;
};

/* Find a rule that fits.  */
bool trace_rule(const struct trace *trace, struct unwind_rule *rule);

/* Whether the function at ENTRY may call one whose entry is in CALLEES: directly, through a
   pointer, or if BY_STUB through a stub.  RULE then holds at that call, unless it is RULE_NONE.
 */
bool trace_call(struct window *text, uintptr_t entry, struct range callees, bool by_stub,
                struct unwind_rule *rule);

#endif
