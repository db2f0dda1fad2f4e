#include "gmonfmt/symbols/elf_file.h"

#include <elf.h>
#include <string.h>

static size_t section_header_size(const struct elf_file *elf)
{
    return elf->pointer_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

static size_t segment_header_size(const struct elf_file *elf)
{
    return elf->pointer_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
}

static size_t symbol_size(unsigned pointer_size)
{
    return pointer_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static const uint8_t *file_bytes(const struct elf_file *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset ? elf->data + offset : NULL;
}

struct cursor elf_cursor(const struct elf_file *elf, const uint8_t *data, uint64_t size)
{
    return cursor_make(data, data ? (size_t)size : 0, elf->pointer_size, elf->big_endian);
}

/* Any offset below the result starts a terminated string.  */
static size_t size_of_strings(const struct elf_section *section)
{
    size_t size = section->data ? (size_t)section->size : 0;
    while (size && section->data[size - 1])
        size--;
    return size;
}

static bool open_sections(struct elf_file *elf, uint64_t offset, uint64_t count, uint32_t names)
{
    if (!file_bytes(elf, offset, section_header_size(elf)))
        return false;
    elf->sections_offset = (size_t)offset;

    /* Numbers too large for the file header stand in the first section header.  */
    struct elf_section section;
    elf->section_count = 1;
    elf_section(elf, 0, &section);
    if (count == 0)
        count = section.size;
    if (names == SHN_XINDEX)
        names = section.link;
    if (elf->segment_count == PN_XNUM)
        elf->segment_count = section.info;
    if (count > UINT32_MAX || !file_bytes(elf, offset, count * section_header_size(elf)))
        return false;
    elf->section_count = (uint32_t)count;

    if (names != SHN_UNDEF && elf_section(elf, names, &section)) {
        section.size = size_of_strings(&section);
        elf->section_names = section;
    }
    return true;
}

bool elf_open(struct elf_file *elf, const uint8_t *data, size_t size, struct parse_error *error)
{
    *elf = (struct elf_file){.data = data, .size = size};
    if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
        return parse_fail(error, PARSE_NO_OFFSET, "not an ELF file");
    if (size < EI_NIDENT)
        return parse_fail(error, 0, "ELF header is cut short");
    if (data[EI_CLASS] != ELFCLASS32 && data[EI_CLASS] != ELFCLASS64)
        return parse_fail(error, EI_CLASS, "ELF header has an unknown word size");
    if (data[EI_DATA] != ELFDATA2LSB && data[EI_DATA] != ELFDATA2MSB)
        return parse_fail(error, EI_DATA, "ELF header has an unknown byte order");
    elf->pointer_size = data[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    elf->big_endian = data[EI_DATA] == ELFDATA2MSB;

    struct cursor header = elf_cursor(elf, data, size);
    cursor_seek(&header, EI_NIDENT);
    elf->type = cursor_u16(&header);
    elf->machine = cursor_u16(&header);
    cursor_bytes(&header, 4 + elf->pointer_size); /* version and entry point */
    uint64_t segments = cursor_addr(&header);
    uint64_t sections = cursor_addr(&header);
    cursor_bytes(&header, 4 + 2); /* flags and the header's size */
    uint16_t segment_size = cursor_u16(&header);
    elf->segment_count = cursor_u16(&header);
    uint16_t section_size = cursor_u16(&header);
    uint16_t section_count = cursor_u16(&header);
    uint16_t names = cursor_u16(&header);
    if (header.failed)
        return parse_fail(error, 0, "ELF header is cut short");
    if ((sections && section_size != section_header_size(elf)) ||
        (elf->segment_count && segment_size != segment_header_size(elf)))
        return parse_fail(error, 0, "ELF header gives a wrong size for table entries");

    if (sections && !open_sections(elf, sections, section_count, names))
        return parse_fail(error, sections, "section table is cut short");
    if (!file_bytes(elf, segments, (uint64_t)elf->segment_count * segment_header_size(elf)))
        return parse_fail(error, segments, "segment table is cut short");
    elf->segments_offset = (size_t)segments;
    *error = (struct parse_error){0};
    return true;
}

bool elf_section(const struct elf_file *elf, uint32_t index, struct elf_section *section)
{
    if (index >= elf->section_count)
        return false;
    size_t size = section_header_size(elf);
    struct cursor header = elf_cursor(elf, elf->data + elf->sections_offset + index * size, size);
    uint32_t name = cursor_u32(&header);
    const struct elf_section *names = &elf->section_names;
    section->name = name < names->size ? (const char *)names->data + name : "";
    section->type = cursor_u32(&header);
    section->flags = cursor_addr(&header);
    section->address = cursor_addr(&header);
    uint64_t offset = cursor_addr(&header);
    section->size = cursor_addr(&header);
    section->link = cursor_u32(&header);
    section->info = cursor_u32(&header);
    section->data = section->type == SHT_NOBITS ? NULL : file_bytes(elf, offset, section->size);
    return true;
}

bool elf_section_named(const struct elf_file *elf, const char *name, struct elf_section *section)
{
    for (uint32_t i = 1; elf_section(elf, i, section); i++)
        if (strcmp(section->name, name) == 0)
            return true;
    return false;
}

bool elf_section_of_type(const struct elf_file *elf, uint32_t type, struct elf_section *section)
{
    for (uint32_t i = 1; elf_section(elf, i, section); i++)
        if (section->type == type)
            return true;
    return false;
}

bool elf_segment(const struct elf_file *elf, uint32_t index, struct elf_segment *segment)
{
    if (index >= elf->segment_count)
        return false;
    size_t size = segment_header_size(elf);
    struct cursor header = elf_cursor(elf, elf->data + elf->segments_offset + index * size, size);
    segment->type = cursor_u32(&header);
    if (elf->pointer_size == 8)
        segment->flags = cursor_u32(&header);
    segment->offset = cursor_addr(&header);
    segment->address = cursor_addr(&header);
    cursor_addr(&header); /* physical address */
    segment->file_size = cursor_addr(&header);
    segment->memory_size = cursor_addr(&header);
    if (elf->pointer_size != 8)
        segment->flags = cursor_u32(&header);
    segment->data = file_bytes(elf, segment->offset, segment->file_size);
    return true;
}

const uint8_t *elf_bytes_at(const struct elf_file *elf, uint64_t address, uint64_t size)
{
    struct elf_segment segment;
    for (uint32_t i = 0; elf_segment(elf, i, &segment); i++) {
        uint64_t offset = address - segment.address;
        if (segment.type == PT_LOAD && segment.data && offset <= segment.file_size &&
            size <= segment.file_size - offset)
            return segment.data + offset;
    }
    return NULL;
}

static void skip_padding(struct cursor *cursor)
{
    cursor_bytes(cursor, -cursor->offset % 4);
}

static const uint8_t *build_id_among(struct cursor notes, size_t *size)
{
    while (cursor_left(&notes)) {
        uint32_t owner_size = cursor_u32(&notes);
        uint32_t content_size = cursor_u32(&notes);
        uint32_t type = cursor_u32(&notes);
        const uint8_t *owner = cursor_bytes(&notes, owner_size);
        skip_padding(&notes);
        const uint8_t *content = cursor_bytes(&notes, content_size);
        if (owner && content && content_size && type == NT_GNU_BUILD_ID &&
            owner_size == sizeof ELF_NOTE_GNU && memcmp(owner, ELF_NOTE_GNU, owner_size) == 0) {
            *size = content_size;
            return content;
        }
        skip_padding(&notes);
    }
    return NULL;
}

const uint8_t *elf_build_id(const struct elf_file *elf, size_t *size)
{
    const uint8_t *id = NULL;
    *size = 0;
    /* Sections come first: the segments of a separate debug file need not describe its bytes.  */
    struct elf_section section;
    for (uint32_t i = 1; !id && elf_section(elf, i, &section); i++)
        if (section.type == SHT_NOTE)
            id = build_id_among(elf_cursor(elf, section.data, section.size), size);
    struct elf_segment segment;
    for (uint32_t i = 0; !id && elf_segment(elf, i, &segment); i++)
        if (segment.type == PT_NOTE)
            id = build_id_among(elf_cursor(elf, segment.data, segment.file_size), size);
    return id;
}

const char *elf_debuglink(const struct elf_file *elf, uint32_t *crc)
{
    struct elf_section section;
    if (!elf_section_named(elf, ".gnu_debuglink", &section))
        return NULL;
    struct cursor link = elf_cursor(elf, section.data, section.size);
    const char *name = cursor_string(&link);
    skip_padding(&link);
    *crc = cursor_u32(&link);
    return link.failed || !*name ? NULL : name;
}

bool elf_symbols_open(struct elf_symbols *symbols, const struct elf_file *elf,
                      const struct elf_section *section)
{
    *symbols = (struct elf_symbols){0};
    struct elf_section names;
    if (!section->data || !elf_section(elf, section->link, &names) || names.type != SHT_STRTAB ||
        !names.data)
        return false;
    size_t count = (size_t)section->size / symbol_size(elf->pointer_size);
    *symbols = (struct elf_symbols){
        .count = (uint32_t)count,
        .names = (const char *)names.data,
        .names_size = size_of_strings(&names),
        .entries = elf_cursor(elf, section->data, section->size),
        .thumb = elf->machine == EM_ARM,
    };
    if (elf->subset && section->type == SHT_SYMTAB) {
        symbols->subset = elf->subset;
        symbols->count = elf->subset_count;
    }
    return true;
}

/* Inlined for each word size, so that one check of bounds serves the whole entry.  */
static inline __attribute__((always_inline)) void read_symbol(const struct elf_symbols *symbols,
                                                              uint32_t index, unsigned pointer_size,
                                                              struct elf_symbol *symbol)
{
    size_t size = symbol_size(pointer_size);
    struct cursor entry = cursor_make(symbols->entries.data + index * size, size, pointer_size,
                                      symbols->entries.big_endian);
    uint32_t name = cursor_u32(&entry);
    symbol->name = name < symbols->names_size ? symbols->names + name : "";
    if (pointer_size != 8) {
        symbol->address = cursor_u32(&entry);
        symbol->size = cursor_u32(&entry);
    }
    uint8_t info = cursor_u8(&entry);
    symbol->type = ELF64_ST_TYPE(info);
    symbol->binding = ELF64_ST_BIND(info);
    symbol->visibility = ELF64_ST_VISIBILITY(cursor_u8(&entry));
    symbol->section = cursor_u16(&entry);
    if (pointer_size == 8) {
        symbol->address = cursor_u64(&entry);
        symbol->size = cursor_u64(&entry);
    }
}

bool elf_symbol(const struct elf_symbols *symbols, uint32_t index, struct elf_symbol *symbol)
{
    if (index >= symbols->count)
        return false;
    if (symbols->subset)
        index = symbols->subset[index];
    if (symbols->entries.pointer_size == 8)
        read_symbol(symbols, index, 8, symbol);
    else
        read_symbol(symbols, index, 4, symbol);
    symbol->thumb = symbols->thumb && (symbol->address & 1) &&
                    (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC);
    symbol->address -= symbol->thumb;
    return true;
}
