#include "reporter/load/splice.h"

#include "gmonfmt/symbols/fragment.h"
#include "reporter/load/nesting.h"

#include <string.h>

enum {
    /* How many frames above a region its function is sought.  To miss it costs nothing but a second
       frame of that function.  */
    HOLDER_REACH = 64,
    /* The most frames that an OpenMP library has between its entry and a region.  */
    LIBRARY_REACH = 8
};

static const char several_paths[] = "<several paths>";

struct stack {
    struct run *run;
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

/* The frames of the OpenMP library go too, if DROPS_FORK.  */
static uint32_t fold(struct stack stack, uint32_t parent, struct module *module,
                     const struct symbol *fragment, bool drops_fork)
{
    struct loader *loader = stack.loader;
    if (fragment_is_cold(fragment))
        fragment = fragment->parent;
    if (fragment->fragment != FRAGMENT_REGION && fragment->fragment != FRAGMENT_PART)
        return parent;
    uint32_t fork =
        drops_fork && fragment->fragment == FRAGMENT_REGION ? find_fork(stack, parent) : 0;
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

/* IS_FIRST says that PARENT is the stack's own frame, and none that was added for PLACE.  */
static uint32_t hold(struct stack stack, uint32_t parent, place_t place, bool is_first)
{
    struct module *module = run_module(stack.run, place);
    const struct symbol *fragment = run_symbol(stack.run, place);
    if (stack.loader->profile->options->fold_clones)
        return fold(stack, parent, module, fragment, is_first);
    if (fragment_is_cold(fragment))
        return hold_cold(stack, parent, module, fragment);
    return fragment->fragment == FRAGMENT_REGION ? hold_region(stack, parent, module, fragment)
                                                 : parent;
}

static uint32_t location_of(struct stack stack, place_t function)
{
    return resolve_symbol(&stack.loader->resolver, run_module(stack.run, function),
                          run_symbol(stack.run, function));
}

static uint32_t origin_of(struct stack stack, place_t region)
{
    return resolve_origin(&stack.loader->resolver, run_module(stack.run, region),
                          run_symbol(stack.run, region));
}

static bool is_on_stack(struct stack stack, uint32_t frame, place_t function)
{
    uint32_t wanted = loader_function(stack.loader, location_of(stack, function));
    for (int i = 0; frame && i < HOLDER_REACH; i++, frame = frame_at(stack, frame)->parent)
        if (function_at(stack, frame) == wanted)
            return true;
    return false;
}

static uint32_t add_step(struct stack stack, uint32_t parent, const struct nesting_step *step,
                         bool is_first)
{
    struct resolver *resolver = &stack.loader->resolver;
    parent = hold(stack, parent, step->function, is_first);
    if (step->site)
        return loader_descend(
            stack.record, parent,
            resolve_spot(resolver, run_module(stack.run, step->site), place_address(step->site)));
    parent = record_frame(stack.record, parent, location_of(stack, step->function));
    return step->gap ? record_frame(stack.record, parent, resolve_gap(resolver, several_paths))
                     : parent;
}

/* Add the frames of PATH, from the innermost one that the stack has.  The last is added even if it
   is implied, unless a region of its own follows, as HOLDS says.  */
static uint32_t enclose(struct stack stack, uint32_t parent, struct nesting_path path, bool holds)
{
    size_t first = path.count;
    while (first && !is_on_stack(stack, parent, path.steps[first - 1].function))
        first--;
    uint32_t frame = parent;
    if (first && path.steps[first - 1].gap)
        frame =
            record_frame(stack.record, frame, resolve_gap(&stack.loader->resolver, several_paths));
    for (size_t i = first; i < path.count; i++)
        if (!path.steps[i].implied || (!holds && i + 1 == path.count))
            frame = add_step(stack, frame, &path.steps[i], frame == parent);
    return frame;
}

static bool is_whole_up_to_main(struct stack stack, uint32_t frame)
{
    for (; frame && frame_at(stack, frame)->location != FUNCTION_CUT;
         frame = frame_at(stack, frame)->parent)
        if (strcmp(symbol_at(stack, frame), "main") == 0)
            return true;
    return false;
}

/* Whether the stack at PARENT shows how main came to start a region, and that PATH was not the
   way.  To have main is not enough: that thread also runs tasks at the end of a region, when the
   region's frame is gone.  */
static bool contradicts(struct stack stack, uint32_t parent, struct nesting_path path)
{
    return path.count && !find_holder(stack, parent, run_symbol(stack.run, path.steps->function)) &&
           is_whole_up_to_main(stack, find_fork(stack, parent));
}

static uint32_t splice_region(struct stack stack, uint32_t parent, place_t place,
                              struct nesting_path path)
{
    if (path.shared && !find_holder(stack, parent, run_symbol(stack.run, place)) &&
        !find_fork(stack, parent))
        profile_note(stack.loader->profile,
                     "some OpenMP tasks or regions are started within the regions of several "
                     "functions, whose total times lack what other threads spent on them");
    uint32_t frame = contradicts(stack, parent, path) ? parent : enclose(stack, parent, path, true);
    return hold(stack, frame, place, frame == parent);
}

uint32_t splice_fragment(struct run *run, struct record *record, uint32_t parent, place_t place)
{
    struct stack stack = {run, run->loader, record};
    return run_symbol(run, place)->fragment == FRAGMENT_REGION
               ? splice_region(stack, parent, place, nesting_path(run, place))
               : hold(stack, parent, place, true);
}

/* Cut PATH to the steps that OTHER, followed by its REGION, has too.  */
static void keep_common(struct nesting_path *path, struct nesting_path other, place_t region)
{
    size_t same = 0;
    while (same < path->count && same < other.count &&
           path->steps[same].function == other.steps[same].function)
        same++;
    if (same == other.count && same < path->count && path->steps[same].function == region)
        same++;
    path->count = same;
}

uint32_t splice_any_region(struct run *run, struct record *record, uint32_t parent,
                           const struct tail_frame *regions, size_t count)
{
    struct stack stack = {run, run->loader, record};
    place_t first = regions->place;
    struct nesting_path path = nesting_path(run, first);
    for (size_t i = 1; i < count; i++)
        if (nesting_path(run, regions[i].place).count > path.count)
            path = nesting_path(run, regions[i].place);
    bool one_holder = true;
    for (size_t i = 0; i < count; i++) {
        keep_common(&path, nesting_path(run, regions[i].place), regions[i].place);
        one_holder &= origin_of(stack, regions[i].place) == origin_of(stack, first);
    }
    if (!one_holder) {
        profile_note(run->loader->profile,
                     "some OpenMP regions end in a jump and leave no frame, so their functions' "
                     "total times are too low; compile with -fno-optimize-sibling-calls");
        return enclose(stack, parent, path, false);
    }
    parent = splice_region(stack, parent, first, path);
    /* Folded, any of them is a frame of their function.  */
    return run->loader->profile->options->fold_clones
               ? record_frame(record, parent, location_of(stack, first))
               : parent;
}
