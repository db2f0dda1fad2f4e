#include "reporter/dwarf/scopes.h"

#include "reporter/dwarf/constants.h"
#include "reporter/dwarf/lines.h"
#include "reporter/dwarf/qualifier.h"
#include "reporter/dwarf/ranges.h"
#include "reporter/dwarf/walk.h"

#include <stdlib.h>

/* A file's number means something only in the unit of the entry that gave it.  */
struct numbered_place {
    struct unit *unit; /* NULL if there is no file */
    uint32_t file, line;
};

struct identity {
    const char *name, *linkage_name, *qualifier;
    struct numbered_place declared, called;
};

struct scope {
    uint64_t offset;           /* of its entry */
    uint32_t caller;           /* one more than the index of the inlined call around it, or 0 */
    struct identity *identity; /* made on first use */
    struct scopes *inlined;    /* likewise; only a function has it */
};

/* What the entries above a level of the tree add up to.  */
struct level {
    uint32_t caller;
    uint32_t depth;
    bool foreign; /* within some other function */
};

/* Returns one more than the new scope's index, or 0 if ENTRY has no code.  */
static uint32_t add_scope(struct scopes *scopes, struct unit *unit, const struct entry *entry,
                          struct level level)
{
    bool has_code = ranges_add(unit, entry, &scopes->spans, scopes->count, level.depth);
    /* An inlined call with no code of its own may still be the caller of one that has some.  */
    if (!has_code && (entry->tag == DW_TAG_subprogram || !entry->has_children ||
                      !dwarf_context_spend(unit->file->sections.context, sizeof(struct scope))))
        return 0;
    *APPEND(scopes->items, scopes->count) = (struct scope){entry->offset, .caller = level.caller};
    return (uint32_t)scopes->count;
}

/* Add ENTRY if it has the tag WANTED, and return the level of its children.  */
static struct level visit(struct scopes *scopes, struct unit *unit, const struct entry *entry,
                          uint32_t wanted, struct level level)
{
    if (entry->tag == wanted && !level.foreign) {
        level.caller = add_scope(scopes, unit, entry, level);
        level.depth++;
    } else if (entry->tag == DW_TAG_subprogram) {
        level.foreign = true;
    }
    return level;
}

/* Collect the scopes with the tag WANTED below the entry at OFFSET.  No subtree can be skipped:
   lambdas, OpenMP regions and Fortran's internal procedures are functions within functions.  */
static void collect(struct scopes *scopes, struct unit *unit, uint64_t offset, uint32_t wanted)
{
    struct sections *sections = &unit->file->sections;
    struct level levels[WALK_MAX_DEPTH + 1];
    struct walk walk;
    levels[0] = (struct level){0};
    for (walk_init(&walk, unit, offset); walk_advance(&walk);)
        levels[walk.depth] = visit(scopes, unit, &walk.entry, wanted, levels[walk.depth - 1]);
    spans_seal(&scopes->spans, sections->context);
    dwarf_context_keep(sections->context, scopes->items);
}

void scopes_init(struct scopes *functions, struct unit *unit)
{
    *functions = (struct scopes){0};
    collect(functions, unit, unit->root.offset, DW_TAG_subprogram);
}

/* Take from ENTRY whichever of the file and the line PLACE still lacks.  */
static void complete_place(struct numbered_place *place, struct unit *unit,
                           const struct entry *entry, enum attribute file, enum attribute line)
{
    if (!place->unit && entry_get(entry, file).kind == VALUE_NUMBER) {
        place->unit = unit;
        place->file = (uint32_t)entry_get(entry, file).number;
    }
    if (!place->line && entry_get(entry, line).kind == VALUE_NUMBER)
        place->line = (uint32_t)entry_get(entry, line).number;
}

static const struct identity *identify(struct scope *scope, struct unit *unit)
{
    if (scope->identity)
        return scope->identity;
    struct identity *identity = scope->identity =
        dwarf_context_keep(unit->file->sections.context, xcalloc(1, sizeof *identity));
    struct value next = unit_reference(unit, scope->offset);
    bool is_qualified = false;
    identity->qualifier = "";
    struct entry entry;
    for (int links = 0; (unit = unit_follow(unit, next, &entry)); links++) {
        if (links == MAX_ORIGINS) {
            sections_fail(&unit->file->sections, SECTION_INFO, entry.offset,
                          "entries refer to each other over 16 deep");
            break;
        }
        if (!identity->name)
            identity->name = unit_string(unit, entry_get(&entry, AT_NAME));
        if (!identity->linkage_name)
            identity->linkage_name = unit_string(unit, entry_get(&entry, AT_LINKAGE_NAME));
        complete_place(&identity->declared, unit, &entry, AT_DECL_FILE, AT_DECL_LINE);
        complete_place(&identity->called, unit, &entry, AT_CALL_FILE, AT_CALL_LINE);
        next = entry_get(&entry, AT_ORIGIN);
        is_qualified |= qualifier_applies(unit);
        if (!next.kind && is_qualified && !identity->linkage_name)
            identity->qualifier = qualifier_of(unit, entry.offset);
    }
    return identity;
}

static struct dwarf_place resolve(struct numbered_place place)
{
    return (struct dwarf_place){place.unit ? lines_file(place.unit, place.file) : NULL, place.line};
}

static struct scope *find(const struct scopes *scopes, uint64_t address)
{
    const struct span *span = spans_find(&scopes->spans, address);
    return span ? &scopes->items[span->item] : NULL;
}

size_t scopes_frames(struct scopes *functions, struct unit *unit, uint64_t address,
                     bool with_places, struct dwarf_frame frames[DWARF_MAX_FRAMES])
{
    struct scope *function = find(functions, address);
    if (!function)
        return 0;
    if (!function->inlined) {
        function->inlined =
            dwarf_context_keep(unit->file->sections.context, xcalloc(1, sizeof *functions));
        collect(function->inlined, unit, function->offset, DW_TAG_inlined_subroutine);
    }
    struct scope *call = find(function->inlined, address);
    struct dwarf_place place = {0};
    for (size_t count = 0;;) {
        const struct identity *identity = identify(call ? call : function, unit);
        /* In too deep a chain, each further frame takes the last one's place.  */
        if (count < DWARF_MAX_FRAMES)
            count++;
        else
            dwarf_context_warn(unit->file->sections.context, unit->file->sections.path,
                               "calls are inlined over %d deep", DWARF_MAX_FRAMES);
        frames[count - 1] =
            (struct dwarf_frame){identity->name, identity->linkage_name, identity->qualifier, place,
                                 resolve(identity->declared)};
        if (!call)
            return count;
        if (with_places)
            place = resolve(identity->called);
        call = call->caller ? &function->inlined->items[call->caller - 1] : NULL;
    }
}

struct dwarf_place scopes_declaration(struct scopes *functions, struct unit *unit, uint64_t address)
{
    struct scope *function = find(functions, address);
    return function ? resolve(identify(function, unit)->declared) : (struct dwarf_place){0};
}

uint64_t scopes_function(const struct scopes *functions, uint64_t address)
{
    const struct scope *function = find(functions, address);
    return function ? function->offset : 0;
}
