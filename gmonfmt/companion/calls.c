#include "gmonfmt/companion/calls.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/symbols/fragment.h"

#include <string.h>

/* A call of the -finstrument-functions hook at SITE, which "announces" that FUNCTION was
   entered.  */
struct entry {
    place_t site;
    place_t function;
    const struct symbol *host; /* whose code holds SITE */
    bool inlined;
};

/* Evidence that a hook counted SYMBOL.  FROM is the call's return address if the -pg hook did, and
   FROM_ANNOUNCED if the -finstrument-functions hook did.  */
struct sighting {
    uint64_t key;
    place_t from;
    const struct symbol *symbol;
    place_t self;
};

#define FROM_ANNOUNCED UINT64_MAX

struct resolver {
    struct call_list *list;
    const struct companion_thread *thread;
    symbol_finder *find;
    void *context;
    bool has_sightings;
};

/* A place inside the call instruction.  The return address itself will not do: if the call is its
   function's last instruction, that lies in the next function.  */
static place_t call_before(place_t return_address)
{
    return place_address(return_address) ? return_address - 1 : return_address;
}

static const struct symbol *symbol_at(const struct resolver *resolver, place_t place)
{
    return place ? resolver->find(resolver->context, place) : NULL;
}

/* The symbol whose frame the code at PLACE runs in.  */
static const struct symbol *frame_at(const struct resolver *resolver, place_t place)
{
    const struct symbol *symbol = symbol_at(resolver, place);
    return symbol && symbol->fragment == FRAGMENT_COLD && symbol->parent ? symbol->parent : symbol;
}

/* Whether HOST is FUNCTION's own code.  The address of a library's function can be a stub's.  */
static bool is_body_of(const struct symbol *host, const struct symbol *function)
{
    if (!host || host == function)
        return true;
    if (!function || host->fragment > FRAGMENT_CLONE)
        return false;
    if (fragment_root(host) == fragment_root(function))
        return true;
    size_t length = strlen(host->name);
    return function->plt && strncmp(host->name, function->name, length) == 0 &&
           function->name[length] == '@';
}

static bool list_entries(const struct resolver *resolver)
{
    struct buffer *store = &resolver->list->entries;
    buffer_truncate(store, 0);
    for (size_t i = 0; i < resolver->thread->arc_count; i++) {
        const struct companion_arc *arc = &resolver->thread->arcs[i];
        if (arc->site)
            buffer_append(store, &(struct entry){.site = arc->site, .function = arc->self},
                          sizeof(struct entry));
    }
    if (!sort_by_key(store, sizeof(struct entry)))
        return false;

    /* The first hook call in a function's code is for the function itself.  Later ones that name
       the same function belong to recursive copies inlined into it.  */
    struct entry *entries = (struct entry *)store->data;
    const struct entry *own = NULL;
    for (size_t i = 0; i < store->size / sizeof *entries; i++) {
        struct entry *entry = &entries[i];
        const struct symbol *host = symbol_at(resolver, call_before(entry->site));
        entry->host = frame_at(resolver, call_before(entry->site));
        entry->inlined = !is_body_of(host, symbol_at(resolver, entry->function)) ||
                         (host && own && own->host == host && own->site != entry->site);
        if (!entry->inlined)
            own = entry;
    }
    return true;
}

static const struct entry *entry_at(const struct resolver *resolver, place_t site)
{
    const struct buffer *store = &resolver->list->entries;
    size_t rank = sort_rank(store, sizeof(struct entry), site);
    const struct entry *entry = rank ? (const struct entry *)store->data + rank - 1 : NULL;
    return entry && entry->site == site ? entry : NULL;
}

static uint64_t sighting_key(place_t from, const struct symbol *symbol)
{
    return from * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)symbol;
}

/* Most threads never need these, so they are listed on demand.  */
static void list_sightings(const struct resolver *resolver)
{
    struct buffer *store = &resolver->list->scratch;
    for (size_t i = 0; i < resolver->thread->arc_count; i++) {
        const struct companion_arc *arc = &resolver->thread->arcs[i];
        struct sighting sighting = {.from = arc->site ? FROM_ANNOUNCED : arc->from,
                                    .self = arc->site ? arc->self : call_before(arc->self)};
        sighting.symbol = symbol_at(resolver, sighting.self);
        sighting.key = sighting_key(sighting.from, sighting.symbol);
        buffer_append(store, &sighting, sizeof sighting);
    }
    store->failed = !sort_by_key(store, sizeof(struct sighting));
}

static const struct sighting *sighted(struct resolver *resolver, place_t from,
                                      const struct symbol *symbol)
{
    if (!resolver->has_sightings)
        list_sightings(resolver);
    resolver->has_sightings = true;
    const struct buffer *store = &resolver->list->scratch;
    size_t rank = sort_rank(store, sizeof(struct sighting), sighting_key(from, symbol));
    const struct sighting *found = rank ? (const struct sighting *)store->data + rank - 1 : NULL;
    return symbol && found && found->from == from && found->symbol == symbol ? found : NULL;
}

/* The ancestor of FRAGMENT that was also called from FROM, or NULL.  A function often ends by
   jumping to its fragment, and both then have the same return address.  */
static const struct sighting *jumper_to(struct resolver *resolver, place_t from,
                                        const struct symbol *fragment)
{
    const struct sighting *jumper = NULL;
    for (const struct symbol *parent = fragment->parent; parent && !jumper; parent = parent->parent)
        jumper = sighted(resolver, from, parent);
    return jumper;
}

static bool descends_from(const struct symbol *fragment, const struct symbol *ancestor)
{
    for (const struct symbol *parent = fragment->parent; parent; parent = parent->parent)
        if (parent == ancestor)
            return true;
    return false;
}

static struct call resolve_pg(struct resolver *resolver, struct tail_share share)
{
    struct call call = {
        .callee = call_before(share.self), .count = share.count, .ambiguous = share.ambiguous};
    call.caller = call.site = share.jump ? share.jump : call_before(share.from);
    const struct symbol *callee = symbol_at(resolver, call.callee);
    if (!callee || callee->fragment == FRAGMENT_NONE)
        return call;

    const struct sighting *jumper = share.jump ? NULL : jumper_to(resolver, share.from, callee);
    if (jumper) {
        call.caller = call.site = jumper->self;
        call.ambiguous = false;
    }
    call.internal = jumper || callee->fragment == FRAGMENT_REGION ||
                    (share.jump && descends_from(callee, frame_at(resolver, share.jump)));
    if (callee->fragment == FRAGMENT_PART) {
        /* A .part fragment that calls itself is a real recursive call, in which the compiler
           inlined the function's opening test.  */
        const struct symbol *caller = frame_at(resolver, call.caller);
        const struct symbol *root = fragment_root(callee);
        call.internal |=
            (caller && caller->fragment <= FRAGMENT_CLONE && fragment_root(caller) == root) ||
            sighted(resolver, FROM_ANNOUNCED, root);
    }
    return call;
}

/* The count is zero where -pg has counted the same calls.  */
static struct call resolve_announced(struct resolver *resolver, const struct companion_arc *arc)
{
    const struct entry *entry = entry_at(resolver, arc->site);
    struct call call = {.count = arc->count, .inlined = entry->inlined};
    call.callee = entry->inlined || !entry->host ? arc->self : call_before(arc->site);
    call.caller = call.site = call_before(entry->inlined ? arc->site : arc->from);
    if (!entry->inlined && sighted(resolver, arc->from, entry->host))
        call.count = 0;
    const struct symbol *callee = symbol_at(resolver, call.callee);
    call.internal = callee && callee->fragment == FRAGMENT_REGION;

    /* Trust the context only if it was inlined into the calling frame.  Otherwise it is stale, or
       uninstrumented code lies between it and this call.  */
    const struct entry *context = entry_at(resolver, arc->context);
    if (context && context->inlined && context->host == frame_at(resolver, call.site))
        call.caller = context->function;
    return call;
}

static void add_call(struct call_list *list, struct call call)
{
    if (call.count && list->receive)
        list->receive(list->data, &call);
    else if (call.count)
        buffer_append(&list->store, &call, sizeof call);
}

bool calls_resolve(struct call_list *list, const struct companion_thread *thread,
                   symbol_finder *find, void *context, struct tail_calls *tails)
{
    struct resolver resolver = {list, thread, find, context, false};
    list->count = 0;
    buffer_truncate(&list->store, 0);
    buffer_truncate(&list->scratch, 0);
    if (!list_entries(&resolver))
        return false;
    size_t share_count = 0;
    const struct tail_share *shares = tails ? tail_calls_share(tails, &share_count) : NULL;
    for (size_t i = 0; i < thread->arc_count; i++) {
        const struct companion_arc *arc = &thread->arcs[i];
        struct tail_share whole = {.from = arc->from, .self = arc->self, .count = arc->count};
        if (arc->site)
            add_call(list, resolve_announced(&resolver, arc));
        else if (!tails || !tail_calls_replace(tails, i))
            add_call(list, resolve_pg(&resolver, whole));
    }
    for (size_t i = 0; i < share_count; i++)
        add_call(list, resolve_pg(&resolver, shares[i]));
    list->calls = (const struct call *)list->store.data;
    list->count = list->store.size / sizeof *list->calls;
    return !list->store.failed && !list->scratch.failed && !(tails && tail_calls_failed(tails));
}

void call_list_fini(struct call_list *list)
{
    buffer_fini(&list->store);
    buffer_fini(&list->entries);
    buffer_fini(&list->scratch);
    *list = (struct call_list){0};
}
