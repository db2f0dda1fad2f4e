#include "reporter/load/splice.h"

#include "gmonfmt/symbols/fragment.h"

#include <string.h>

enum {
    /* How many frames above a region its function is sought.  To miss it costs nothing but a second
       frame of that function.  */
    HOLDER_REACH = 64,
    /* The most frames that an OpenMP library has between its entry and a region.  */
    LIBRARY_REACH = 8
};

struct stack {
    struct loader *loader;
    struct record *record;
};

static const struct record_frame *frame_at(struct stack stack, uint32_t frame)
{
    return &stack.record->frames[frame - 1];
}

static uint32_t function_at(struct stack stack, uint32_t frame)
{
    return loader_function(stack.loader, frame_at(stack, frame)->location);
}

static const char *symbol_at(struct stack stack, uint32_t frame)
{
    return stack.loader->profile->functions[function_at(stack, frame)].symbol;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The nearest frame, from FRAME outwards, of the function that holds REGION or of a copy; or 0.  */
static uint32_t find_holder(struct stack stack, uint32_t frame, const struct symbol *region)
{
    const char *stem = fragment_root(region)->name;
    size_t length, other_length;
    fragment_classify(stem, &length);
    for (int i = 0; length && frame && i < HOLDER_REACH; i++) {
        const char *other = symbol_at(stack, frame);
        if (strncmp(other, stem, length) == 0 &&
            fragment_classify(other, &other_length) != FRAGMENT_REGION && other_length == length)
            return frame;
        frame = frame_at(stack, frame)->parent;
    }
    return 0;
}

/* The frame, from FRAME outwards, that began a team of threads for a region below FRAME; or 0.  */
static uint32_t find_fork(struct stack stack, uint32_t frame)
{
    for (int i = 0; frame && i < LIBRARY_REACH; i++) {
        const char *symbol = symbol_at(stack, frame);
        size_t length;
        if (starts_with(symbol, "GOMP_parallel") || starts_with(symbol, "__kmpc_fork_call"))
            return frame;
        /* What the library runs from within another region is a task.  */
        if (fragment_classify(symbol, &length) == FRAGMENT_REGION || starts_with(symbol, "GOMP_") ||
            starts_with(symbol, "__kmpc_omp_task"))
            return 0;
        frame = frame_at(stack, frame)->parent;
    }
    return 0;
}

/* Copy the frames from FIRST down to LAST below PARENT, and return the copy of LAST.  Recurses at
   most LIBRARY_REACH deep.  */
static uint32_t copy_frames(struct stack stack, uint32_t first, uint32_t last, uint32_t parent)
{
    struct record_frame frame = *frame_at(stack, last);
    if (last != first)
        parent = copy_frames(stack, first, frame.parent, parent);
    return record_frame(stack.record, parent, frame.location);
}

static uint32_t hold_region(struct stack stack, uint32_t parent, struct module *module,
                            const struct symbol *region)
{
    struct loader *loader = stack.loader;
    uint32_t key = resolve_symbol(&loader->resolver, module, region);
    uint32_t holder = find_holder(stack, parent, region);
    if (holder) {
        *map_at(&loader->holders, key, 0) = frame_at(stack, holder)->location;
        return parent;
    }
    /* Workers get the line, and the inlined copy, that the first thread's stack had.  */
    uint32_t location = map_get(&loader->holders, key, 0);
    if (!location)
        location = resolve_origin(&loader->resolver, module, region);
    if (!location)
        return parent;
    /* On the first thread too the function is missing, if it ended in a jump to the library.  */
    uint32_t fork = find_fork(stack, parent);
    if (!fork)
        return record_frame(stack.record, parent, location);
    holder = record_frame(stack.record, frame_at(stack, fork)->parent, location);
    return copy_frames(stack, fork, parent, holder);
}

/* The cold part of a region is classed as a region.  */
static bool is_cold(const struct symbol *fragment)
{
    return fragment->parent && strstr(fragment->name, ".cold");
}

static uint32_t fold(struct stack stack, uint32_t parent, struct module *module,
                     const struct symbol *fragment)
{
    struct loader *loader = stack.loader;
    if (is_cold(fragment))
        fragment = fragment->parent;
    if (fragment->fragment != FRAGMENT_REGION && fragment->fragment != FRAGMENT_PART)
        return parent;
    uint32_t fork = fragment->fragment == FRAGMENT_REGION ? find_fork(stack, parent) : 0;
    if (fork)
        parent = frame_at(stack, fork)->parent;
    uint32_t own = loader_function(loader, resolve_symbol(&loader->resolver, module, fragment));
    return parent && function_at(stack, parent) == own ? frame_at(stack, parent)->parent : parent;
}

/* A cold part is reached by a jump, so its frame is really that of its function.  */
static uint32_t hold_cold(struct stack stack, uint32_t parent, struct module *module,
                          const struct symbol *cold)
{
    const struct symbol *hot = cold->parent;
    if (hot->fragment == FRAGMENT_REGION)
        parent = hold_region(stack, parent, module, hot);
    return record_frame(stack.record, parent, resolve_symbol(&stack.loader->resolver, module, hot));
}

uint32_t splice_fragment(struct loader *loader, struct record *record, uint32_t parent,
                         struct module *module, const struct symbol *fragment)
{
    struct stack stack = {loader, record};
    if (loader->profile->options->fold_clones)
        return fold(stack, parent, module, fragment);
    if (is_cold(fragment))
        return hold_cold(stack, parent, module, fragment);
    return fragment->fragment == FRAGMENT_REGION ? hold_region(stack, parent, module, fragment)
                                                 : parent;
}
