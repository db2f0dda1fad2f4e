#include "reporter/dwarf/walk.h"

void walk_init(struct walk *walk, struct unit *unit, uint64_t offset)
{
    walk->depth = 0;
    walk->unit = unit;
    walk->rest = unit->entries;
    walk->is_whole_unit = offset == unit->root.offset;
    cursor_seek(&walk->rest, offset);
    if (!entry_read(&unit->reader, &walk->rest, &walk->entry) || !walk->entry.has_children)
        walk->rest.failed = true;
}

bool walk_advance(struct walk *walk)
{
    struct sections *sections = &walk->unit->file->sections;
    struct entry *entry = &walk->entry;
    if (!cursor_left(&walk->rest))
        return false;
    if (entry->has_children && walk->depth++ == WALK_MAX_DEPTH)
        return sections_fail(sections, SECTION_INFO, entry->offset, "entries nest over 1024 deep");
    if (!entry->tag && --walk->depth == 0) {
        /* Only padding may follow a unit's tree.  */
        if (walk->is_whole_unit && cursor_u8(&walk->rest))
            sections_fail(sections, SECTION_INFO, entry->offset, "entries end before their unit");
        return false;
    }
    return entry_read(&walk->unit->reader, &walk->rest, entry);
}
