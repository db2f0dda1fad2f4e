#include "reporter/dwarf/unit.h"

#include "reporter/dwarf/constants.h"

#include <stdlib.h>

struct unit_file *unit_file_new(const char *path, bool split, struct dwarf_context *context)
{
    struct unit_file *file = xcalloc(1, sizeof *file);
    if (sections_init(&file->sections, path, split, context))
        return file;
    free(file);
    return NULL;
}

void unit_file_free(struct unit_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->unit_count; i++) {
        entry_reader_fini(&file->units[i]->reader);
        free(file->units[i]);
    }
    free(file->units);
    free(file->ends);
    map_fini(&file->unit_index);
    sections_fini(&file->sections);
    unit_file_free(file->shared);
    free(file);
}

static bool read_header(struct unit *unit)
{
    struct sections *sections = &unit->file->sections;
    struct encoding *encoding = &unit->reader.encoding;
    struct cursor c = sections_record(sections, SECTION_INFO, unit->offset, &encoding->offset_size);
    encoding->version = cursor_u16(&c);
    if (!sections_check_version(sections, SECTION_INFO, unit->offset, encoding->version))
        return false;
    unit->type = encoding->version == 5 ? cursor_u8(&c) : DW_UT_compile;
    if (encoding->version == 5)
        encoding->address_size = cursor_u8(&c);
    unit->reader.next_abbreviation += cursor_uint(&c, encoding->offset_size);
    if (encoding->version < 5)
        encoding->address_size = cursor_u8(&c);
    if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
        unit->split_id = cursor_u64(&c);
    if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
        cursor_bytes(&c, sizeof(uint64_t) + encoding->offset_size);
    unit->entries = c;
    if (c.failed || (encoding->address_size != 4 && encoding->address_size != 8))
        return sections_fail(sections, SECTION_INFO, unit->offset, "unit header makes no sense");
    return true;
}

/* SHARE is NULL unless the unit is a split one.  */
static bool read_root(struct unit *unit, const struct contribution *share)
{
    struct cursor c = unit->entries;
    if (!entry_read(&unit->reader, &c, &unit->root))
        return false;
    const struct encoding *encoding = &unit->reader.encoding;
    if (encoding->version < 5)
        unit->split_id = entry_get(&unit->root, AT_DWO_ID).number;
    if (!share) {
        unit->str_offsets_base = entry_get(&unit->root, AT_STR_OFFSETS_BASE).number;
        unit->rnglists_base = entry_get(&unit->root, AT_RNGLISTS_BASE).number;
        return true;
    }
    /* A split unit names no bases: its tables start right after their headers.  */
    unsigned length_size = encoding->offset_size == 8 ? 12 : 4;
    unit->info_base = share->info;
    unit->str_offsets_base = share->str_offsets + (encoding->version == 5 ? length_size + 4 : 0);
    unit->rnglists_base = share->rnglists + length_size + 8;
    return true;
}

static struct unit *find_unit(struct unit_file *file, uint64_t offset,
                              const struct contribution *share)
{
    uint32_t known = map_get(&file->unit_index, offset, 0);
    if (known)
        return file->units[known - 1]->linked ? file->units[known - 1] : NULL;
    if (!dwarf_context_spend(file->sections.context, sizeof(struct unit)))
        return NULL;
    struct unit *unit = xcalloc(1, sizeof *unit);
    *APPEND(file->units, file->unit_count) = unit;
    *map_at(&file->unit_index, offset, 0) = (uint32_t)file->unit_count;
    unit->file = file;
    unit->offset = offset;
    unit->reader.sections = &file->sections;
    unit->reader.next_abbreviation = share ? share->abbrev : 0;
    if (read_header(unit) && read_root(unit, share))
        unit->linked = unit;
    return unit->linked;
}

struct unit *unit_at(struct unit_file *file, uint64_t offset)
{
    return find_unit(file, offset, NULL);
}

struct unit *unit_split_at(struct unit_file *file, uint64_t offset, struct contribution share)
{
    return find_unit(file, offset, &share);
}

const char *unit_string(struct unit *unit, struct value value)
{
    struct sections *sections = &unit->file->sections;
    struct unit_file *shared = unit->file->shared;
    unsigned size = unit->reader.encoding.offset_size;
    uint64_t offset;
    switch (value.kind) {
    case VALUE_STRING:
        return value.string;
    case VALUE_STRING_OFFSET:
        return sections_string(sections, SECTION_STR, value.number);
    case VALUE_LINE_STRING_OFFSET:
        return sections_string(sections, SECTION_LINE_STR, value.number);
    case VALUE_SHARED_STRING_OFFSET:
        return shared ? sections_string(&shared->sections, SECTION_STR, value.number) : NULL;
    case VALUE_STRING_INDEX:
        if (!sections_number(sections, SECTION_STR_OFFSETS,
                             unit->str_offsets_base + value.number * size, size, &offset))
            return NULL;
        return sections_string(sections, SECTION_STR, offset);
    default:
        return NULL;
    }
}

bool unit_address(struct unit *unit, struct value value, uint64_t *address)
{
    *address = value.number;
    if (value.kind != VALUE_ADDRESS_INDEX)
        return value.kind == VALUE_ADDRESS;
    unsigned size = unit->reader.encoding.address_size;
    uint64_t base = entry_get(&unit->linked->root, AT_ADDR_BASE).number;
    return sections_number(&unit->linked->file->sections, SECTION_ADDR, base + value.number * size,
                           size, address);
}

static struct unit *unit_holding(struct unit_file *file, uint64_t offset)
{
    for (uint64_t end = file->end_count ? file->ends[file->end_count - 1] : 0; end <= offset;) {
        uint64_t size = sections_record_size(&file->sections, SECTION_INFO, end);
        if (!size || !dwarf_context_spend(file->sections.context, sizeof end))
            return NULL;
        end += size;
        *APPEND(file->ends, file->end_count) = end;
    }
    size_t before = 0;
    for (size_t limit = file->end_count; before < limit;) {
        size_t middle = before + (limit - before) / 2;
        if (file->ends[middle] <= offset)
            before = middle + 1;
        else
            limit = middle;
    }
    uint64_t start = before ? file->ends[before - 1] : 0;
    return unit_at(file, start);
}

struct unit *unit_follow(struct unit *unit, struct value reference, struct entry *entry)
{
    uint64_t offset = reference.number;
    if (reference.kind == VALUE_UNIT_REFERENCE) {
        offset += unit->offset;
    } else if (reference.kind == VALUE_FILE_REFERENCE) {
        offset += unit->info_base;
        if (offset < unit->offset || offset >= unit->entries.end)
            unit = unit_holding(unit->file, offset);
    } else if (reference.kind == VALUE_SHARED_REFERENCE && unit->file->shared) {
        unit = unit_holding(unit->file->shared, offset);
    } else {
        return NULL;
    }
    if (!unit)
        return NULL;
    struct cursor c = unit->entries;
    if (offset < c.offset || offset >= c.end) {
        sections_fail(&unit->file->sections, SECTION_INFO, offset, "reference leaves its unit");
        return NULL;
    }
    cursor_seek(&c, offset);
    return entry_read(&unit->reader, &c, entry) ? unit : NULL;
}
