/* Which file holds an object's debug info, and which unit an address.  */
#include "reporter/dwarf/dwarf.h"

#include "reporter/dwarf/call_sites.h"
#include "reporter/dwarf/debug_file.h"
#include "reporter/dwarf/lines.h"
#include "reporter/dwarf/members.h"
#include "reporter/dwarf/ranges.h"
#include "reporter/dwarf/scopes.h"
#include "reporter/dwarf/split.h"

#include <stdlib.h>

/* A unit that covers some addresses.  */
struct code_unit {
    uint64_t offset;
    bool is_open;
    struct unit *unit; /* the one with the entries; NULL if it is damaged */
    struct scopes functions;
};

struct dwarf {
    struct dwarf_context context;
    const char *sysroot;
    struct unit_file *file; /* NULL if there is only a warning to give */
    struct split_files split_files;
    struct code_unit *units;
    size_t unit_count;
    /* gcc lists its units' addresses in .debug_aranges, and clang does not.  The units that are
       not listed are sought only when the list fails, since that means visiting them all.  */
    struct spans listed, unlisted;
    struct map listed_offsets;
    bool unlisted_sought;
    struct call_sites call_sites;
    struct members members;
    bool members_sought;
};

static void add_unit(struct dwarf *dwarf, uint64_t offset)
{
    APPEND(dwarf->units, dwarf->unit_count)->offset = offset;
}

/* Read the set of ranges at OFFSET of .debug_aranges, and return the next one's offset, or 0.  */
static uint64_t read_listing(struct dwarf *dwarf, uint64_t offset)
{
    struct sections *sections = &dwarf->file->sections;
    uint8_t offset_size;
    struct cursor c = sections_record(sections, SECTION_ARANGES, offset, &offset_size);
    uint16_t version = cursor_u16(&c);
    uint64_t unit_offset = cursor_uint(&c, offset_size);
    c.pointer_size = cursor_u8(&c);
    if (cursor_u8(&c) || version != 2 || (c.pointer_size != 4 && c.pointer_size != 8) ||
        !dwarf_context_spend(&dwarf->context, sizeof *dwarf->units))
        return sections_fail(sections, SECTION_ARANGES, offset, "header makes no sense");
    unsigned pair_size = 2 * c.pointer_size;
    cursor_bytes(&c, (offset - c.offset) % pair_size); /* pairs are aligned to their size */
    while (cursor_left(&c) >= pair_size) {
        struct span span = {.low = cursor_addr(&c), .item = (uint32_t)dwarf->unit_count};
        span.high = span.low + cursor_addr(&c);
        if (sections_hold_code(sections, span.low))
            spans_add(&dwarf->listed, &dwarf->context, span);
    }
    *map_at(&dwarf->listed_offsets, unit_offset, 0) = 1;
    add_unit(dwarf, unit_offset);
    return c.end;
}

static void read_listed(struct dwarf *dwarf)
{
    for (uint64_t offset = 0; offset < dwarf->file->sections.items[SECTION_ARANGES].size;) {
        offset = read_listing(dwarf, offset);
        if (!offset)
            break;
    }
    spans_seal(&dwarf->listed, &dwarf->context);
}

static void read_unlisted(struct dwarf *dwarf)
{
    struct sections *sections = &dwarf->file->sections;
    for (uint64_t offset = 0, size = 1; size && offset < sections->items[SECTION_INFO].size;
         offset += size) {
        size = sections_record_size(sections, SECTION_INFO, offset);
        if (map_get(&dwarf->listed_offsets, offset, 0))
            continue;
        struct unit *unit = unit_at(dwarf->file, offset);
        if (unit && ranges_add(unit, &unit->root, &dwarf->unlisted, dwarf->unit_count, 0))
            add_unit(dwarf, offset);
    }
    spans_seal(&dwarf->unlisted, &dwarf->context);
    dwarf->unlisted_sought = true;
}

static struct unit_file *open_separate(struct dwarf *dwarf)
{
    char *rejected = NULL;
    char *path = debug_file_seek(dwarf->context.path, dwarf->sysroot, &rejected);
    struct unit_file *file = path ? unit_file_new(path, false, &dwarf->context) : NULL;
    if (!path && rejected)
        dwarf_context_warn(&dwarf->context, rejected,
                           "debug file is damaged or from another build");
    free(rejected);
    free(path);
    return file;
}

static void open_shared(struct dwarf *dwarf)
{
    struct sections *sections = &dwarf->file->sections;
    const char *name;
    char *path = debug_file_shared(&sections->file.elf, sections->path, dwarf->sysroot, &name);
    if (path)
        dwarf->file->shared = unit_file_new(path, false, &dwarf->context);
    if (name && !dwarf->file->shared)
        dwarf_context_warn(&dwarf->context, name,
                           "shared debug info is missing or from another build");
    free(path);
}

struct dwarf *dwarf_new(const char *path, const char *sysroot)
{
    struct dwarf *dwarf = xcalloc(1, sizeof *dwarf);
    dwarf_context_init(&dwarf->context, path);
    dwarf->sysroot = sysroot ? dwarf_context_keep(&dwarf->context, xstrdup(sysroot)) : NULL;
    dwarf->file = unit_file_new(path, false, &dwarf->context);
    if (!dwarf->file)
        dwarf->file = open_separate(dwarf);
    if (dwarf->file) {
        open_shared(dwarf);
        read_listed(dwarf);
    } else if (!dwarf->context.warning) {
        dwarf_free(dwarf);
        return NULL;
    }
    return dwarf;
}

void dwarf_free(struct dwarf *dwarf)
{
    if (!dwarf)
        return;
    split_files_fini(&dwarf->split_files);
    unit_file_free(dwarf->file);
    free(dwarf->units);
    members_fini(&dwarf->members);
    call_sites_fini(&dwarf->call_sites);
    map_fini(&dwarf->listed_offsets);
    dwarf_context_fini(&dwarf->context);
    free(dwarf);
}

static struct code_unit *find_unit(struct dwarf *dwarf, uint64_t address)
{
    if (!dwarf || !dwarf->file || !sections_hold_code(&dwarf->file->sections, address))
        return NULL;
    const struct span *span = spans_find(&dwarf->listed, address);
    if (!span && !dwarf->unlisted_sought)
        read_unlisted(dwarf);
    if (!span)
        span = spans_find(&dwarf->unlisted, address);
    if (!span)
        return NULL;
    struct code_unit *code = &dwarf->units[span->item];
    if (!code->is_open) {
        code->is_open = true;
        struct unit *unit = unit_at(dwarf->file, code->offset);
        if (unit) {
            code->unit = split_resolve(&dwarf->split_files, unit, dwarf->sysroot);
            scopes_init(&code->functions, code->unit);
        }
    }
    return code->unit ? code : NULL;
}

size_t dwarf_frames(struct dwarf *dwarf, uint64_t address, bool with_places,
                    struct dwarf_frame frames[DWARF_MAX_FRAMES])
{
    struct code_unit *code = find_unit(dwarf, address);
    if (!code)
        return 0;
    size_t count = scopes_frames(&code->functions, code->unit, address, with_places, frames);
    if (!with_places)
        return count;
    struct dwarf_place place = lines_find(code->unit, address);
    if (!count && place.file)
        frames[count++] = (struct dwarf_frame){.qualifier = ""};
    if (count)
        frames[0].place = place;
    return count;
}

struct dwarf_place dwarf_declaration(struct dwarf *dwarf, uint64_t address)
{
    struct code_unit *code = find_unit(dwarf, address);
    if (!code)
        return (struct dwarf_place){0};
    struct dwarf_place place = scopes_declaration(&code->functions, code->unit, address);
    return place.file && place.line ? place : lines_find(code->unit, address);
}

struct dwarf_call dwarf_call_at(struct dwarf *dwarf, uint64_t start, uint64_t end)
{
    struct code_unit *code = find_unit(dwarf, end - 1);
    uint64_t function = code ? scopes_function(&code->functions, end - 1) : 0;
    return function ? call_sites_find(&dwarf->call_sites, code->unit, function, start, end)
                    : (struct dwarf_call){0};
}

static void read_members(struct dwarf *dwarf)
{
    struct sections *sections = &dwarf->file->sections;
    for (uint64_t offset = 0, size = 1; size && offset < sections->items[SECTION_INFO].size;
         offset += size) {
        size = sections_record_size(sections, SECTION_INFO, offset);
        struct unit *unit = unit_at(dwarf->file, offset);
        if (unit)
            members_add_unit(&dwarf->members, unit);
    }
    dwarf->members_sought = true;
}

char *dwarf_member(struct dwarf *dwarf, uint64_t address, uint64_t offset)
{
    if (dwarf && dwarf->file && !dwarf->members_sought)
        read_members(dwarf);
    return members_path(dwarf ? &dwarf->members : &(struct members){0}, address, offset);
}

const char *dwarf_warning(const struct dwarf *dwarf)
{
    return dwarf ? dwarf->context.warning : NULL;
}
