#include "reporter/dwarf/call_sites.h"

#include "reporter/dwarf/constants.h"
#include "reporter/dwarf/walk.h"

#include <stdlib.h>

enum {
    AT_START,
    AT_END
};

enum {
    LISTS_SOME = 1,
    LISTS_ALL_TAILS
};

struct call_site_entry {
    struct unit *unit;
    struct value callee;
};

static void add_site(struct call_sites *sites, struct unit *unit, const struct entry *entry)
{
    uint64_t address;
    /* Before DWARF 5, the return address was the site's low pc.  */
    bool has_end = unit_address(unit, entry_get(entry, AT_RETURN_PC), &address) ||
                   unit_address(unit, entry_get(entry, AT_LOW_PC), &address);
    if ((!has_end && !unit_address(unit, entry_get(entry, AT_CALL_PC), &address)) ||
        !dwarf_context_spend(unit->file->sections.context, sizeof *sites->items))
        return;
    *APPEND(sites->items, sites->count) =
        (struct call_site_entry){unit, entry_get(entry, AT_ORIGIN)};
    *map_at(&sites->index, address, has_end ? AT_END : AT_START) = (uint32_t)sites->count;
}

static uint32_t read_function(struct call_sites *sites, struct unit *unit, uint64_t offset)
{
    struct walk walk;
    struct entry function;
    bool lists_all = unit_follow(unit, unit_reference(unit, offset), &function) &&
                     entry_get(&function, AT_ALL_TAIL_CALLS).number;
    for (walk_init(&walk, unit, offset); walk_advance(&walk);)
        if (walk.entry.tag == DW_TAG_call_site || walk.entry.tag == DW_TAG_GNU_call_site)
            add_site(sites, unit, &walk.entry);
    return lists_all && !unit->file->sections.context->warning ? LISTS_ALL_TAILS : LISTS_SOME;
}

/* A function that was also inlined has one entry for all its copies, so that names none of them. */
static void name_callee(struct dwarf_call *call, struct unit *unit, struct value next)
{
    const char *name = NULL, *linkage_name = NULL;
    bool external = false;
    struct entry entry;
    for (int i = 0; i < MAX_ORIGINS && (unit = unit_follow(unit, next, &entry)); i++) {
        if (entry.tag != DW_TAG_subprogram || entry_get(&entry, AT_INLINE).number ||
            unit_address(unit, entry_get(&entry, AT_LOW_PC), &call->callee_address))
            return;
        name = name ? name : unit_string(unit, entry_get(&entry, AT_NAME));
        if (!linkage_name)
            linkage_name = unit_string(unit, entry_get(&entry, AT_LINKAGE_NAME));
        external |= entry_get(&entry, AT_EXTERNAL).number != 0;
        next = entry_get(&entry, AT_ORIGIN);
    }
    if (external)
        call->callee_name = linkage_name ? linkage_name : name;
}

struct dwarf_call call_sites_find(struct call_sites *sites, struct unit *unit, uint64_t offset,
                                  uint64_t start, uint64_t end)
{
    uint32_t *state = map_at(&sites->functions, (uintptr_t)unit, offset);
    if (!*state)
        *state = read_function(sites, unit, offset);
    uint32_t number = map_get(&sites->index, end, AT_END);
    if (!number && start)
        number = map_get(&sites->index, start, AT_START);
    struct dwarf_call call = {.is_listed = number, .lists_all_tails = *state == LISTS_ALL_TAILS};
    if (number)
        name_callee(&call, sites->items[number - 1].unit, sites->items[number - 1].callee);
    return call;
}

void call_sites_fini(struct call_sites *sites)
{
    map_fini(&sites->functions);
    map_fini(&sites->index);
    free(sites->items);
}
