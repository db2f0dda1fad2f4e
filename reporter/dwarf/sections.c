#include "reporter/dwarf/sections.h"

#include "reporter/dwarf/packed.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

#ifndef SHF_COMPRESSED /* before glibc 2.22 */
#define SHF_COMPRESSED (1 << 11)
#endif

enum {
    LENGTH_FIELD_MAX = 12,
    STRING_WINDOW = 256
};

#define LENGTH_IS_64_BIT UINT32_MAX

static const char *const NAMES[SECTION_COUNT] = {
    [SECTION_INFO] = "info",
    [SECTION_ABBREV] = "abbrev",
    [SECTION_ADDR] = "addr",
    [SECTION_ARANGES] = "aranges",
    [SECTION_CU_INDEX] = "cu_index",
    [SECTION_LINE] = "line",
    [SECTION_LINE_STR] = "line_str",
    [SECTION_RANGES] = "ranges",
    [SECTION_RNGLISTS] = "rnglists",
    [SECTION_STR] = "str",
    [SECTION_STR_OFFSETS] = "str_offsets",
};

/* What follows PREFIX in TEXT, or NULL.  */
static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* SECTION_COUNT if NAME is of no interest.  */
static enum section_id identify(const char *name, bool split)
{
    const char *stem = after(name, name[0] && name[1] == 'z' ? ".zdebug_" : ".debug_");
    for (enum section_id id = 0; stem && id < SECTION_COUNT; id++) {
        const char *suffix = after(stem, NAMES[id]);
        if (suffix && strcmp(suffix, split && id != SECTION_CU_INDEX ? ".dwo" : "") == 0)
            return id;
    }
    return SECTION_COUNT;
}

static struct section describe(const struct elf_file *elf, const struct elf_section *header)
{
    struct section section = {elf_cursor(elf, header->data, header->size), .size = header->size};
    struct cursor *c = &section.stored;
    if (header->flags & SHF_COMPRESSED) {
        section.is_packed = true;
        section.packing = cursor_u32(c);
        cursor_bytes(c, elf->pointer_size - sizeof(uint32_t));
        section.size = cursor_addr(c);
        cursor_addr(c); /* alignment */
    } else if (after(header->name, ".zdebug_")) {
        section.is_packed = true;
        section.packing = PACKING_ZLIB;
        cursor_bytes(c, strlen("ZLIB"));
        c->big_endian = true;
        section.size = cursor_u64(c);
    }
    return section;
}

static void add_section(struct sections *sections, const struct elf_section *header, bool split)
{
    if (header->flags & SHF_EXECINSTR) {
        if (header->address < sections->code_start)
            sections->code_start = header->address;
        if (header->address + header->size > sections->code_end)
            sections->code_end = header->address + header->size;
    }
    enum section_id id = identify(header->name, split);
    if (id == SECTION_COUNT || header->type == SHT_NOBITS)
        return;
    struct section section = describe(&sections->file.elf, header);
    if (!header->data || section.stored.failed || section.size > SIZE_MAX / 2)
        sections_fail(sections, id, 0, "section is cut short");
    else /* Of several, the last: gcc puts type units first, in sections of their own.  */
        sections->items[id] = section;
}

bool sections_init(struct sections *sections, const char *path, bool split,
                   struct dwarf_context *context)
{
    *sections = (struct sections){.context = context, .code_start = UINT64_MAX};
    if (mapped_elf_init(&sections->file, path))
        return false;
    sections->path = string_set_keep(&context->file_names, path);
    struct elf_section header;
    for (uint32_t i = 0; elf_section(&sections->file.elf, i, &header); i++)
        add_section(sections, &header, split);
    /* A file of what dwz moved out of others may hold nothing but strings.  */
    if (!sections->items[SECTION_INFO].size && !sections->items[SECTION_STR].size) {
        sections_fini(sections);
        return false;
    }
    dwarf_context_allow(context, sections->file.elf.size);
    return true;
}

void sections_fini(struct sections *sections)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        packed_free(sections->items[i].packed);
    mapped_elf_fini(&sections->file);
}

static const uint8_t *unpack(struct sections *sections, enum section_id id, size_t offset,
                             size_t end)
{
    struct section *section = &sections->items[id];
    if (!section->packed) {
        if (!dwarf_context_spend(sections->context, section->size))
            return NULL;
        section->packed =
            packed_new(section->packing, section->stored.data + section->stored.offset,
                       cursor_left(&section->stored), (size_t)section->size);
    }
    const char *cause;
    const uint8_t *data = packed_read(section->packed, offset, end, &cause);
    if (!data)
        dwarf_context_warn(sections->context, sections->path, ".debug_%s: %s", NAMES[id], cause);
    return data;
}

struct cursor sections_read(struct sections *sections, enum section_id id, uint64_t offset,
                            uint64_t size)
{
    const struct section *section = &sections->items[id];
    struct cursor c = {.big_endian = sections->file.elf.big_endian, .failed = true};
    if (offset >= section->size)
        return c;
    c.offset = (size_t)offset;
    c.end = (size_t)(size < section->size - offset ? offset + size : section->size);
    c.data = section->is_packed ? unpack(sections, id, c.offset, c.end) : section->stored.data;
    c.failed = !c.data;
    return c;
}

static uint64_t read_length(struct cursor *c, uint8_t *offset_size)
{
    uint32_t length = cursor_u32(c);
    *offset_size = length == LENGTH_IS_64_BIT ? 8 : 4;
    return length == LENGTH_IS_64_BIT ? cursor_u64(c) : length;
}

uint64_t sections_record_size(struct sections *sections, enum section_id id, uint64_t offset)
{
    struct cursor c = sections_read(sections, id, offset, LENGTH_FIELD_MAX);
    uint8_t offset_size;
    uint64_t length = read_length(&c, &offset_size);
    if (c.failed || length > sections->items[id].size - c.offset)
        return sections_fail(sections, id, offset, "record runs past the section's end");
    return c.offset - offset + length;
}

struct cursor sections_record(struct sections *sections, enum section_id id, uint64_t offset,
                              uint8_t *offset_size)
{
    struct cursor c =
        sections_read(sections, id, offset, sections_record_size(sections, id, offset));
    read_length(&c, offset_size);
    return c;
}

bool sections_number(struct sections *sections, enum section_id id, uint64_t offset, unsigned size,
                     uint64_t *number)
{
    struct cursor c = sections_read(sections, id, offset, size);
    *number = cursor_uint(&c, size);
    return !c.failed || sections_fail(sections, id, offset, "index is past the section's end");
}

const char *sections_string(struct sections *sections, enum section_id id, uint64_t offset)
{
    for (uint64_t window = STRING_WINDOW;; window *= 2) {
        struct cursor c = sections_read(sections, id, offset, window);
        bool is_last = cursor_left(&c) < window;
        const char *string = cursor_string(&c);
        if (!c.failed)
            return dwarf_context_spend(sections->context, c.offset - offset) ? string : NULL;
        if (is_last || !dwarf_context_spend(sections->context, window))
            break;
    }
    sections_fail(sections, id, offset, "string runs past the section's end");
    return NULL;
}

bool sections_check_version(struct sections *sections, enum section_id id, uint64_t offset,
                            uint16_t version)
{
    /* A number beyond any that DWARF will reach is more likely damage.  */
    enum {
        NEWEST_KNOWN = 5,
        NEWEST_PLAUSIBLE = 15
    };
    if (version < 2 || version > NEWEST_PLAUSIBLE)
        return sections_fail(sections, id, offset, "version is not 2, 3, 4 or 5");
    if (version > NEWEST_KNOWN)
        dwarf_context_warn(sections->context, sections->path,
                           "DWARF version %u is not supported (compile with -gdwarf-%d)", version,
                           NEWEST_KNOWN);
    return version <= NEWEST_KNOWN;
}

bool sections_fail(struct sections *sections, enum section_id id, uint64_t offset,
                   const char *problem)
{
    dwarf_context_warn(sections->context, sections->path,
                       "damaged debug info: .debug_%s+0x%" PRIx64 ": %s", NAMES[id], offset,
                       problem);
    return false;
}
