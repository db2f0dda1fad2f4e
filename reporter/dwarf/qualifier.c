#include "reporter/dwarf/qualifier.h"

#include "reporter/dwarf/constants.h"
#include "reporter/dwarf/spans.h"
#include "reporter/dwarf/walk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STEPS = 32 /* outwards, or from a definition to its declaration */
};

bool qualifier_applies(const struct unit *unit)
{
    uint64_t language = entry_get(&unit->root, AT_LANGUAGE).number;
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == DW_LANG_C_plus_plus_17 || language == DW_LANG_C_plus_plus_20;
}

static bool is_container(uint32_t tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

/* A span for each container, over the offsets that follow its own up to its last child's.  */
static const struct spans *containers_of(struct unit *unit)
{
    if (unit->containers)
        return unit->containers;
    struct dwarf_context *context = unit->file->sections.context;
    unit->containers = dwarf_context_keep(context, xcalloc(1, sizeof *unit->containers));
    uint64_t starts[WALK_MAX_DEPTH + 1] = {0};
    struct walk walk;
    for (walk_init(&walk, unit, unit->root.offset); walk_advance(&walk);) {
        starts[walk.depth] = is_container(walk.entry.tag) ? walk.entry.offset + 1 : 0;
        if (!walk.entry.tag && starts[walk.depth - 1])
            spans_add(unit->containers, context,
                      (struct span){starts[walk.depth - 1], walk.entry.offset,
                                    .depth = (uint32_t)walk.depth});
    }
    spans_seal(unit->containers, context);
    return unit->containers;
}

/* A lambda's class has no name, so it goes by its line.  */
static char *put_in_front(struct unit *unit, const struct entry *container, const char *rest)
{
    const char *name = unit_string(unit, entry_get(container, AT_NAME));
    struct value line = entry_get(container, AT_DECL_LINE);
    if (name)
        return xformat("%s::%s", name, rest);
    if (container->tag == DW_TAG_namespace)
        return xformat("(anonymous namespace)::%s", rest);
    if (line.kind == VALUE_NUMBER)
        return xformat("{unnamed:%" PRIu64 "}::%s", line.number, rest);
    return xformat("{unnamed}::%s", rest);
}

const char *qualifier_of(struct unit *unit, uint64_t offset)
{
    struct dwarf_context *context = unit->file->sections.context;
    struct value origin = {0};
    struct entry entry = {.offset = offset};
    char *text = xstrdup("");
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        if (origin.kind) {
            unit = unit_follow(unit, origin, &entry);
        } else {
            const struct span *span = spans_find(containers_of(unit), entry.offset);
            unit = span ? unit_follow(unit, unit_reference(unit, span->low - 1), &entry) : NULL;
        }
        if (!unit || !dwarf_context_spend(context, strlen(text)))
            break;
        origin = entry_get(&entry, AT_ORIGIN);
        if (!origin.kind) {
            char *longer = put_in_front(unit, &entry, text);
            free(text);
            text = longer;
        }
    }
    return dwarf_context_keep(context, text);
}
