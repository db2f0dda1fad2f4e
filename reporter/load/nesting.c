#include "reporter/load/nesting.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/companion/companion_read.h"
#include "gmonfmt/symbols/fragment.h"
#include "reporter/load/pointers.h"
#include "reporter/load/program.h"

#include <stdlib.h>

/* Functions are named by the place of their start.  A caller of 0 is an unknown one.  */
struct caller {
    place_t function;
    place_t site;  /* 0 if there are several */
    uint32_t next; /* one more than the index of the callee's next caller, or 0 */
};

struct nesting {
    struct tail_calls tails;
    struct caller *callers;
    size_t caller_count;
    struct map first_callers; /* by callee; only those that were counted have any */
    struct map pairs;         /* by callee and caller */
    struct nesting_path *paths;
    size_t path_count;
    struct map path_index;
};

/* In a module's REFERENCES: the code of FROM calls TARGET, or takes its address.  */
struct reference {
    uint64_t target;
    uint64_t from;
};

/* The functions that can lead to one region.  Node 0 is the unknown caller, and node 1 the region.
 */
struct ancestry {
    struct run *run;
    place_t *nodes;
    size_t count;
    struct map index, edges;
    struct map holders; /* the symbols that hold the other regions */
    struct route route;
};

void nesting_free(struct nesting *nesting)
{
    if (!nesting)
        return;
    tail_calls_fini(&nesting->tails);
    free(nesting->callers);
    map_fini(&nesting->first_callers);
    map_fini(&nesting->pairs);
    for (size_t i = 0; i < nesting->path_count; i++)
        free(nesting->paths[i].steps);
    free(nesting->paths);
    map_fini(&nesting->path_index);
    free(nesting);
}

static place_t function_at(struct nesting *nesting, place_t place)
{
    struct destination function = exits_function_at(&nesting->tails.reader, place);
    return function.symbol ? function.place : 0;
}

static bool is_region(struct run *run, place_t function)
{
    const struct symbol *symbol = run_symbol(run, function);
    return symbol && symbol->fragment == FRAGMENT_REGION;
}

static void add_call(struct nesting *nesting, const struct call *call)
{
    place_t callee = function_at(nesting, call->callee), caller = function_at(nesting, call->site);
    uint32_t *number = map_at(&nesting->pairs, callee, caller);
    if (*number) {
        if (nesting->callers[*number - 1].site != call->site)
            nesting->callers[*number - 1].site = 0;
        return;
    }
    uint32_t *first = map_at(&nesting->first_callers, callee, 0);
    *APPEND(nesting->callers, nesting->caller_count) = (struct caller){caller, call->site, *first};
    *first = *number = (uint32_t)nesting->caller_count;
}

/* Damage is left for the pass that loads the threads to tell.  */
static struct nesting *nesting_new(struct run *run)
{
    struct nesting *nesting = xcalloc(1, sizeof *nesting);
    nesting->tails.reader.program = program_of(run);
    struct companion_reader reader;
    struct companion_thread thread;
    struct parse_error error;
    struct call_list list = {0};
    bool ok = companion_reader_init(&reader, run->image, &error);
    while (ok && companion_next_thread(&reader, &thread, &error)) {
        tail_calls_begin(&nesting->tails, &thread);
        if (!calls_resolve(&list, &thread, run_symbol, run, &nesting->tails))
            out_of_memory();
        for (size_t i = 0; i < list.count; i++)
            if (!list.calls[i].inlined)
                add_call(nesting, &list.calls[i]);
    }
    call_list_fini(&list);
    companion_reader_fini(&reader);
    return nesting;
}

struct scan {
    struct module *module;
    uint64_t from;
};

static void note_reference(void *context, uint64_t target)
{
    const struct scan *scan = context;
    const struct symbol *symbol = symtab_find(&scan->module->symtab, target);
    if (symbol && symbol->address == target)
        buffer_append(&scan->module->references, &(struct reference){target, scan->from},
                      sizeof(struct reference));
}

/* Only a module that has regions is worth reading whole.  */
static void list_references(struct module *module)
{
    const struct symtab *table = &module->symtab;
    const struct elf_file *elf = &module->file.elf;
    bool has_regions = false;
    for (size_t i = 0; !module->references.size && i < table->count; i++)
        has_regions |= table->symbols[i].fragment == FRAGMENT_REGION;
    if (!has_regions)
        return;
    struct scan scan = {module, 0};
    struct machine_search search = {
        table->symbols[0].address, table->symbols[table->count - 1].address, note_reference, &scan};
    struct machine_code code = {.elf = elf, .got = machine_got(elf)};
    for (const struct symbol *it = table->symbols; it < table->symbols + table->count; it++) {
        code.address = scan.from = it->address;
        code.bytes = elf_bytes_at(elf, it->address, it->end - it->address);
        code.size = (size_t)(it->end - it->address);
        if (!code.bytes || it->plt)
            continue;
        machine_references(&code, &search);
        /* That misses the short and the conditional jumps.  */
        struct branch_scan branches = {.code = code, .thumb = it->thumb};
        for (struct branch branch; branch_next(&branches, &branch);)
            if (branch.way == BRANCH_DIRECT)
                note_reference(&scan, branch.target);
    }
    /* This one keeps the list from being empty, and so from being made again.  */
    buffer_append(&module->references, &(struct reference){UINT64_MAX, 0},
                  sizeof(struct reference));
    if (!sort_by_key(&module->references, sizeof(struct reference)))
        out_of_memory();
}

static void add_edge(struct ancestry *ancestry, place_t from, uint32_t to, place_t site)
{
    uint32_t node = map_get(&ancestry->index, from, 0);
    if (from && !node) {
        node = *map_at(&ancestry->index, from, 0) = (uint32_t)ancestry->count;
        *APPEND(ancestry->nodes, ancestry->count) = from;
    }
    if ((*map_at(&ancestry->edges, node, to))++ == 0)
        route_add_edge(&ancestry->route, node, to, site);
}

/* Add the functions whose code refers to NODE's; with ONLY_COUNTED, those that are known to have
   run. False if there are none.  */
static bool add_referrers(struct ancestry *ancestry, uint32_t node, bool only_counted)
{
    struct nesting *nesting = ancestry->run->nesting;
    place_t function = ancestry->nodes[node];
    struct module *module = run_module(ancestry->run, function);
    list_references(module);
    const struct reference *references = (const struct reference *)module->references.data;
    bool any = false;
    for (size_t i = sort_rank(&module->references, sizeof *references, place_address(function));
         i-- > 0 && references[i].target == place_address(function);) {
        place_t from = function_at(nesting, place_make(place_object(function), references[i].from));
        if (from != function && (!only_counted || map_get(&nesting->first_callers, from, 0))) {
            add_edge(ancestry, from, node, 0);
            any = true;
        }
    }
    return any;
}

static void add_callers(struct ancestry *ancestry, uint32_t node)
{
    struct run *run = ancestry->run;
    place_t function = ancestry->nodes[node];
    uint32_t next = map_get(&run->nesting->first_callers, function, 0);
    /* A region is called by the OpenMP library, on behalf of the code that gave it its address.  */
    if (next && !is_region(run, function)) {
        for (; next; next = run->nesting->callers[next - 1].next)
            add_edge(ancestry, run->nesting->callers[next - 1].function, node,
                     run->nesting->callers[next - 1].site);
        return;
    }
    /* Any code may call through a pointer.  */
    if (!add_referrers(ancestry, node, next) ||
        (!is_region(run, function) &&
         pointers_lead_to(run_module(run, function), place_address(function))))
        add_edge(ancestry, 0, node, 0);
}

static const struct symbol *holder_of(struct run *run, place_t region)
{
    return fragment_root(run_symbol(run, region));
}

/* Walk up from the region.  */
static void trace_ancestry(struct ancestry *ancestry)
{
    for (uint32_t i = 1; i < ancestry->count; i++) {
        place_t function = ancestry->nodes[i];
        if (i > 1 && is_region(ancestry->run, function))
            *map_at(&ancestry->holders, (uintptr_t)holder_of(ancestry->run, function), 0) = 1;
        add_callers(ancestry, i);
    }
}

/* The path begins at the outermost region, or at a function that holds several possible ones.  */
static struct nesting_path make_path(struct ancestry *ancestry)
{
    struct run *run = ancestry->run;
    const struct route *route = &ancestry->route;
    struct nesting_path path = {0};
    for (size_t i = 0; i + 1 < route->count; i++) {
        const struct route_step *next = &route->steps[i + 1];
        place_t function = ancestry->nodes[route->steps[i].node];
        place_t callee = ancestry->nodes[next->node];
        const struct symbol *symbol = run_symbol(run, function);
        if (!path.count && !is_region(run, function) &&
            !map_get(&ancestry->holders, (uintptr_t)symbol, 0))
            continue;
        bool implied =
            is_region(run, callee) && holder_of(run, callee) == symbol && !is_region(run, function);
        if (implied && !path.count)
            continue;
        *APPEND(path.steps, path.count) =
            (struct nesting_step){function, next->link == ROUTE_DIRECT ? next->label : 0,
                                  !implied && next->link == ROUTE_GAP, implied};
    }
    return path;
}

static struct nesting_path find_path(struct run *run, place_t region)
{
    struct ancestry ancestry = {.run = run};
    APPEND(ancestry.nodes, ancestry.count);
    *APPEND(ancestry.nodes, ancestry.count) = region;
    *map_at(&ancestry.index, region, 0) = 1;
    trace_ancestry(&ancestry);
    if (ancestry.holders.count)
        route_find(&ancestry.route, (uint32_t)ancestry.count, 1);
    if (ancestry.route.failed)
        out_of_memory();
    struct nesting_path path = make_path(&ancestry);
    /* Its own holder's other regions do not count: they are the tasks of a recursive function.  */
    size_t own = map_get(&ancestry.holders, (uintptr_t)holder_of(run, region), 0);
    path.shared = !path.count && ancestry.holders.count > own + 1;
    free(ancestry.nodes);
    map_fini(&ancestry.index);
    map_fini(&ancestry.edges);
    map_fini(&ancestry.holders);
    route_fini(&ancestry.route);
    return path;
}

struct nesting_path nesting_path(struct run *run, place_t place)
{
    if (!run->nesting)
        run->nesting = nesting_new(run);
    struct nesting *nesting = run->nesting;
    place_t region = function_at(nesting, place);
    uint32_t *number = map_at(&nesting->path_index, region, 0);
    if (!*number) {
        struct nesting_path path = find_path(run, region);
        *APPEND(nesting->paths, nesting->path_count) = path;
        *number = (uint32_t)nesting->path_count;
    }
    return nesting->paths[*number - 1];
}
