/* Follows the paths through machine code without running it, and keeps track of registers in terms
   of the values that they had at the start.  Calls are stepped over.  */
#ifndef RUNTIME_UNWIND_INFER_PATH_H
#define RUNTIME_UNWIND_INFER_PATH_H

#include "runtime/unwind/port.h"

/* The starting value of register BASE plus OFFSET; or, if LOADED, what memory held there.  */
struct value {
    int32_t offset;
    uint8_t base;
    bool loaded;
};

static inline bool value_is(struct value value, unsigned base)
{
    return value.base == base && !value.loaded && !value.offset;
}

/* Whether VALUE is an offset from register BASE's starting value.  */
static inline bool value_is_from(struct value value, unsigned base)
{
    return value.base == base && !value.loaded;
}

enum {
    PATH_MAX_SAVES = 6,
    PATHS_MAX_PENDING = 128,
    PATHS_MAX_FRAMES = 16,
    PATHS_SEEN_BITS = 14
};

/* A frame pointer or return address that the path has put on the stack.  */
struct save {
    struct value address;
    struct value value;
};

struct path {
    uintptr_t pc;
    struct value call_sp; /* the highest stack pointer at a call; unknown if there was none */
    struct value registers[PORT_REGISTERS];
    size_t save_count;
    struct save saves[PATH_MAX_SAVES];
};

struct paths {
    struct window *text;
    uintptr_t goal;
    int budget;       /* instructions */
    bool ended;       /* the current path has */
    bool overflow;    /* some path was dropped */
    uintptr_t callee; /* with PATH_CALL; 0 if computed */
    uint8_t via;      /* with PATH_RETURN and PATH_INDIRECT */
    struct path current;
    /* The postponed paths share these frames, as a function has many branches but few frame
       states.  */
    size_t frame_count;
    struct path frames[PATHS_MAX_FRAMES];
    size_t first_pending, pending_count;
    uintptr_t pending_pcs[PATHS_MAX_PENDING];
    uint8_t pending_frames[PATHS_MAX_PENDING];
    uint8_t seen[(1 << PATHS_SEEN_BITS) / 8];
};

enum path_event {
    PATH_NONE_LEFT, /* or no budget */
    PATH_GOAL,
    PATH_CALL, /* has been stepped over; the only event that does not end its path */
    PATH_RETURN,
    PATH_INDIRECT
};

/* Start at PC, and look for the instruction at GOAL unless that is 0.  */
void paths_begin(struct paths *paths, struct window *text, uintptr_t pc, uintptr_t goal,
                 int budget);

/* Go on to the next event, which `current` then describes.  */
enum path_event paths_next(struct paths *paths);

/* Account for a call that returns to PATH's pc.  */
void path_note_call(struct path *path);

/* What PATH would load from the stack pointer.  */
struct value path_top_of_stack(const struct path *path);

#endif
