#include "reporter/load/load_thread.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/companion/fragments_learn.h"
#include "reporter/load/jit.h"
#include "reporter/load/nesting.h"
#include "reporter/load/program.h"
#include "reporter/load/splice.h"

#include <stdlib.h>

void run_fini(struct run *run)
{
    map_fini(&run->objects);
    buffer_fini(&run->arcs);
    call_list_fini(&run->calls);
    tail_calls_fini(&run->tails);
    nesting_free(run->nesting);
    buffer_fini(&run->locks);
    map_fini(&run->lock_numbers);
    if (run->jit)
        module_free(run->jit);
    buffer_fini(&run->entries);
}

void run_sort_arcs(struct run *run, struct companion_thread *thread)
{
    struct turn {
        place_t callee;
        const struct companion_arc *arc;
    };
    struct buffer order = {0};
    for (size_t i = 0; i < thread->arc_count; i++)
        buffer_append(&order, &(struct turn){thread->arcs[i].self, &thread->arcs[i]},
                      sizeof(struct turn));
    if (!sort_by_key(&order, sizeof(struct turn)))
        out_of_memory();
    buffer_truncate(&run->arcs, 0);
    for (size_t i = 0; i < thread->arc_count; i++)
        buffer_append(&run->arcs, ((const struct turn *)order.data)[i].arc, sizeof *thread->arcs);
    if (run->arcs.failed)
        out_of_memory();
    buffer_fini(&order);
    thread->arcs = (const struct companion_arc *)run->arcs.data;
}

void run_begin_thread(struct run *run, const struct companion_thread *thread)
{
    if (!run->jit && jit_is_seen(thread))
        run->jit = jit_module_new(run->loader, run->image);
    run->tails.reader.program = program_of(run);
    tail_calls_begin(&run->tails, thread);
}

struct module *run_module(struct run *run, place_t place)
{
    struct modules *modules = &run->loader->modules;
    if (run->jit && place_object(place) == PLACE_NO_OBJECT &&
        module_find(run->jit, place_address(place)))
        return run->jit;
    return module_open(modules, modules->items[map_get(&run->objects, place_object(place), 0)]);
}

/* Add the frames for PLACE below PARENT and return the innermost, or 0 for the runtime's code.  */
static uint32_t add_frames(struct run *run, struct record *record, uint32_t parent, place_t place)
{
    struct loader *loader = run->loader;
    struct module *module = run_module(run, place);
    struct spot spot = resolve_spot(&loader->resolver, module, place_address(place));
    if (!spot.count)
        return 0;
    if (spot.symbol && spot.symbol->fragment != FRAGMENT_NONE) {
        parent = splice_fragment(run, record, parent, place);
        /* Splicing resolves other spots, and only the last one lasts.  */
        spot = resolve_spot(&loader->resolver, module, place_address(place));
    }
    return loader_descend(record, parent, spot);
}

/* Mark the arc from the frame CALLER to the function at CALLEE.  */
static void mark_ambiguous(struct run *run, struct record *record, uint32_t caller, place_t callee)
{
    struct loader *loader = run->loader;
    struct spot spot =
        resolve_spot(&loader->resolver, run_module(run, callee), place_address(callee));
    if (!caller || !spot.count || (spot.symbol && spot.symbol->fragment == FRAGMENT_REGION))
        return;
    struct record_call call = {.site = record->frames[caller - 1].location,
                               .callee = loader_function(loader, spot.locations[0]),
                               .ambiguous = true};
    if (loader_function(loader, call.site) != call.callee)
        record_add_call(record, call);
}

/* Add, below PARENT, the frames that tail calls took from between those at CALLER and CALLEE.
   Returns the frame that CALLEE goes below.  A stack that IS_ABSENT leaves no arc in doubt.  */
static uint32_t add_tail_frames(struct run *run, struct record *record, uint32_t parent,
                                place_t caller, place_t callee, bool is_absent)
{
    /* The preloaded runtime stands in for functions of libc, which were then not called.  */
    const struct module *module = run_module(run, callee);
    if (!caller || !callee || (module->runtime_end && !module->file.elf.data))
        return parent;
    struct tail_chain chain = tail_calls_chain(&run->tails, caller, callee);
    if (chain.region_count)
        parent = splice_any_region(run, record, parent, chain.regions, chain.region_count);
    for (size_t i = 0; i < chain.count; i++) {
        const struct tail_frame *it = &chain.frames[i];
        uint32_t frame = it->place ? add_frames(run, record, parent, it->place) : 0;
        parent = frame ? frame : parent;
        if (it->link == ROUTE_GAP)
            parent =
                record_frame(record, parent, resolve_gap(&run->loader->resolver, "<tail calls>"));
        else if (it->link == ROUTE_EITHER && !is_absent)
            mark_ambiguous(run, record, parent, i + 1 < chain.count ? it[1].place : callee);
    }
    return parent;
}

static void learn_regions(struct run *run, const struct companion_thread *thread)
{
    struct map done = {0};
    for (size_t i = 0; i < thread->node_count; i++) {
        place_t place = thread->nodes[i].place;
        struct module *module = run_module(run, place);
        if (module_find(module, place_address(place)) && module->has_orphans &&
            (*map_at(&done, place_object(place), 0))++ == 0)
            fragments_learn(&module->symtab, place_object(place), thread);
    }
    map_fini(&done);
}

void load_stacks(struct run *run, struct part *part, struct record *record,
                 const struct companion_thread *thread, const uint64_t *node_ns,
                 struct loaded_node *loaded)
{
    /* By node number, where 0 is above the roots.  */
    struct {
        uint32_t frame;
        bool cut;
    } *seen = xcalloc(thread->node_count + 1, sizeof *seen);
    learn_regions(run, thread);
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        uint32_t parent = seen[node->parent].frame, frame = 0;
        if (node->parent)
            parent = add_tail_frames(run, record, parent, thread->nodes[node->parent - 1].place,
                                     node->place, loaded[i].is_absent);
        if (node->kind == NODE_CUT)
            frame = record_frame(record, parent, FUNCTION_CUT);
        else if (node->flags & NODE_READY && !node->place)
            frame = record_frame(record, 0, FUNCTION_UNSAMPLED);
        else if (node->kind != NODE_OVERHEAD)
            frame = add_frames(run, record, parent, node->place);
        /* The runtime's wrappers are left out of stacks.  */
        seen[i + 1].frame = frame ? frame : parent;
        seen[i + 1].cut = seen[node->parent].cut || node->kind == NODE_CUT;

        struct cost cost = {.samples = node->samples};
        double *off_cpu = node->flags & NODE_READY ? &cost.ready : &cost.waiting;
        *(node->kind == NODE_WAITING ? off_cpu : &cost.running) = seconds_of(node_ns[i]);
        if (cost_is_zero(cost))
            continue;
        if (!frame && node->kind == NODE_WAITING)
            frame = parent;
        loaded[i].frame = frame;
        loaded[i].stack = seen[i + 1].frame;
        loaded[i].cost = cost;
        cost_add(frame ? &part->cost : &part->overhead, cost);
        if (frame)
            record_charge(record, frame, cost);
        if (seen[i + 1].cut)
            run->loader->profile->cut_samples += node->samples;
        if (node->flags & NODE_INFERRED)
            run->loader->profile->inferred_samples += node->samples;
        if (node->flags & NODE_SEARCHED)
            run->loader->profile->searched_samples += node->samples;
    }
    free(seen);
}

const struct symbol *run_symbol(void *run, place_t place)
{
    return module_find(run_module(run, place), place_address(place));
}

/* The function at PLACE, as a location with no line.  HOST is 0, or a place where it is inlined. */
static uint32_t locate_function(struct run *run, place_t place, place_t host)
{
    struct resolver *resolver = &run->loader->resolver;
    struct module *module = run_module(run, place);
    const struct symbol *symbol = run_symbol(run, place);
    uint32_t location = 0;
    if (host && run_symbol(run, host) != symbol)
        location = resolve_inlined(resolver, run_module(run, host), module, place_address(place));
    return location ? location : resolve_symbol(resolver, module, symbol);
}

/* Whether the function at PLACE, which is inlined at SITE, counts as the code around it.  */
static bool is_folded(struct run *run, place_t place, place_t site)
{
    return run_symbol(run, site) != run_symbol(run, place) &&
           resolve_is_folded(&run->loader->resolver, run_module(run, site), place_address(site),
                             run_module(run, place), place_address(place));
}

/* How many of SPOT's frames lie outside the innermost one of LOCATION's function; 0 if it has none
   but the outermost.  */
static size_t depth_of(const struct loader *loader, struct spot spot, uint32_t location)
{
    size_t depth = spot.count - 1;
    while (depth &&
           loader_function(loader, spot.locations[depth]) != loader_function(loader, location))
        depth--;
    return depth;
}

/* The location from which CALL went to the function at the location CALLEE.  */
static uint32_t locate_site(struct run *run, const struct call *call, uint32_t callee)
{
    struct loader *loader = run->loader;
    if (!call->site)
        return FUNCTION_ROOT;
    struct module *module = run_module(run, call->site);
    bool has_caller = call->caller != call->site;
    bool folded = has_caller && is_folded(run, call->caller, call->site);
    uint32_t caller = has_caller && !folded ? locate_function(run, call->caller, call->site) : 0;
    struct spot spot = resolve_spot(&loader->resolver, module, place_address(call->site));
    if (!spot.count)
        return FUNCTION_ROOT;
    /* An inlined callee's site lies within the callee itself.  */
    if (call->inlined) {
        size_t depth = depth_of(loader, spot, callee);
        spot.count = depth ? depth : folded ? spot.count : 1;
    }
    uint32_t innermost = spot.locations[spot.count - 1];
    if (!caller)
        return innermost;
    size_t depth = depth_of(loader, spot, caller);
    return depth ? spot.locations[depth] : resolve_moved(&loader->resolver, caller, innermost);
}

void load_calls(struct run *run, struct record *record, const struct companion_thread *thread)
{
    if (!calls_resolve(&run->calls, thread, run_symbol, run, &run->tails))
        out_of_memory();
    for (size_t i = 0; i < run->calls.count; i++) {
        const struct call *call = &run->calls.calls[i];
        if (run->loader->profile->options->fold_clones) {
            const struct symbol *symbol = run_symbol(run, call->callee);
            if (call->internal || (symbol && symbol->fragment == FRAGMENT_REGION))
                continue;
        }
        if (call->inlined && is_folded(run, call->callee, call->site))
            continue;
        uint32_t callee = locate_function(run, call->callee, call->inlined ? call->site : 0);
        uint32_t site = locate_site(run, call, callee);
        record_add_call(record, (struct record_call){site, loader_function(run->loader, callee),
                                                     call->count, call->ambiguous});
    }
}
