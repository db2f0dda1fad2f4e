/* Steps from frame to frame, by whatever means the code at each one allows.  */
#ifndef RUNTIME_UNWIND_WALK_H
#define RUNTIME_UNWIND_WALK_H

#include "runtime/objects/object.h"
#include "runtime/unwind/frame.h"

/* What the steps of one walk share.  */
struct walker {
    struct memory memory;
    const struct object *checked; /* for objects_find_code */
    struct unwind_rule followed;  /* by the last step that was made */
    bool lacked_tables;           /* in that step */
    uint8_t text_bytes[2][1024];
};

/* A frame, and what the tables say about its code.  */
struct position {
    struct frame frame;
    const struct object *object; /* NULL in generated code */
    struct unwind_rule rule;
};

enum step {
    STEP_MADE,
    STEP_OUTERMOST,
    STEP_FAILED
};

/* Take PC for the return address that makecontext plants.  Context: start-up.  */
void walk_set_coroutine_start(uintptr_t pc);

void walker_init(struct walker *walker, struct window stack);

/* Fill in AT's object and rule from its frame.  False if its pc should be a return address but
   follows no call, or is a GUESSED one in generated code.  */
bool walk_arrive(struct walker *walker, struct position *at, bool guessed);

/* Move AT to its caller.  Unless the result is STEP_MADE, AT is unchanged.  */
enum step walk_step(struct walker *walker, struct position *at);

/* The same, by the rule from the tables alone.  */
bool walk_step_by_table(struct walker *walker, struct position *at);

/* Whether AT, which is outermost, is the start of a process or thread, and not of a coroutine.  */
bool walk_is_thread_start(struct walker *walker, const struct position *at);

/* Where the tables say that AT's function begins, or 0.  */
uintptr_t walk_function_entry(struct walker *walker, const struct position *at);

/* An address within the instruction that AT is at.  */
uintptr_t position_address(const struct position *at);

#endif
