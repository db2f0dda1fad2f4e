#include "reporter/dwarf/split.h"

#include "reporter/dwarf/constants.h"
#include "reporter/dwarf/debug_file.h"
#include "reporter/util/text.h"

#include <stdlib.h>

void split_files_fini(struct split_files *files)
{
    for (size_t i = 0; i < files->loose_count; i++)
        unit_file_free(files->loose[i]);
    free(files->loose);
    unit_file_free(files->package);
}

/* A package's index: a hash table from unit IDs to rows, and a column for each section.  */
struct package_index {
    bool is_standard; /* version 5, as against GNU's version 2 */
    uint32_t column_count, slot_count;
    struct cursor ids, rows, columns, offsets;
};

static struct package_index read_index(struct sections *sections)
{
    struct cursor c = sections_read(sections, SECTION_CU_INDEX, 0, UINT64_MAX);
    struct package_index index = {.is_standard = cursor_u32(&c) != 2};
    index.column_count = cursor_u32(&c);
    cursor_u32(&c); /* rows */
    index.slot_count = cursor_u32(&c);
    index.ids = cursor_take(&c, (uint64_t)index.slot_count * sizeof(uint64_t));
    index.rows = cursor_take(&c, (uint64_t)index.slot_count * sizeof(uint32_t));
    index.columns = cursor_take(&c, (uint64_t)index.column_count * sizeof(uint32_t));
    index.offsets = c;
    if (c.failed)
        index.slot_count = 0;
    return index;
}

static uint64_t table_item(struct cursor table, uint64_t index, unsigned size)
{
    cursor_bytes(&table, index * size);
    return cursor_uint(&table, size);
}

/* Rows count from 1; 0 is none.  */
static uint64_t find_row(const struct package_index *index, uint64_t id)
{
    uint64_t mask = index->slot_count - 1;
    uint64_t step = (id >> 32 & mask) | 1;
    for (uint64_t tries = 0; tries < index->slot_count; tries++) {
        uint64_t slot = (id + tries * step) & mask;
        uint64_t row = table_item(index->rows, slot, sizeof(uint32_t));
        if (!row || table_item(index->ids, slot, sizeof id) == id)
            return row;
    }
    return 0;
}

static struct unit *find_in_package(struct unit_file *package, uint64_t id)
{
    struct package_index index = read_index(&package->sections);
    uint64_t row = find_row(&index, id);
    if (!row)
        return NULL;
    struct contribution share = {0};
    for (uint32_t i = 0; i < index.column_count; i++) {
        uint64_t section = cursor_u32(&index.columns);
        uint64_t offset =
            table_item(index.offsets, (row - 1) * index.column_count + i, sizeof(uint32_t));
        if (section == DW_SECT_INFO)
            share.info = offset;
        else if (section == DW_SECT_ABBREV)
            share.abbrev = offset;
        else if (section == DW_SECT_STR_OFFSETS)
            share.str_offsets = offset;
        else if (section == DW_SECT_RNGLISTS && index.is_standard)
            share.rnglists = offset;
    }
    struct unit *unit = unit_split_at(package, share.info, share);
    return unit && unit->split_id == id ? unit : NULL;
}

/* Frees PATH.  */
static struct unit *find_in_file(struct split_files *files, char *path, uint64_t id,
                                 struct dwarf_context *context)
{
    struct unit_file *file = unit_file_new(path, true, context);
    free(path);
    if (!file)
        return NULL;
    for (uint64_t offset = 0; offset < file->sections.items[SECTION_INFO].size;) {
        struct unit *unit = unit_split_at(file, offset, (struct contribution){0});
        if (!unit)
            break;
        if (unit->split_id == id) {
            *APPEND(files->loose, files->loose_count) = file;
            return unit;
        }
        offset = unit->entries.end;
    }
    unit_file_free(file);
    return NULL;
}

static struct unit *find_loose(struct split_files *files, struct unit *skeleton, const char *name,
                               const char *sysroot)
{
    struct dwarf_context *context = skeleton->file->sections.context;
    const char *directory = unit_string(skeleton, entry_get(&skeleton->root, AT_COMP_DIR));
    char *built = *name == '/' || !directory ? xstrdup(name) : xformat("%s/%s", directory, name);
    uint64_t id = skeleton->split_id;
    struct unit *unit =
        sysroot ? find_in_file(files, xformat("%s/%s", sysroot, built), id, context) : NULL;
    if (!unit)
        unit = find_in_file(files, xstrdup(built), id, context);
    if (!unit)
        unit = find_in_file(files, debug_file_beside(context->path, name), id, context);
    if (!unit)
        unit = find_in_file(files, debug_file_beside(context->path, text_base_name(name)), id,
                            context);
    if (!unit)
        dwarf_context_warn(context, built, "split debug info is missing or from another build");
    free(built);
    return unit;
}

struct unit *split_resolve(struct split_files *files, struct unit *unit, const char *sysroot)
{
    const char *name = unit_string(unit, entry_get(&unit->root, AT_DWO_NAME));
    if (!name)
        return unit;
    struct dwarf_context *context = unit->file->sections.context;
    if (!files->package_sought) {
        char *path = xformat("%s.dwp", context->path);
        files->package = unit_file_new(path, true, context);
        files->package_sought = true;
        free(path);
    }
    struct unit *split = files->package ? find_in_package(files->package, unit->split_id) : NULL;
    if (!split)
        split = find_loose(files, unit, name, sysroot);
    if (!split)
        return unit;
    split->linked = unit;
    return split;
}
