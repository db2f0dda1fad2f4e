/* An ELF file in memory, of either word size and byte order.  Constants are those of <elf.h>.
   Everything returned points into the file.  Nothing here allocates.  */
#ifndef GMONFMT_SYMBOLS_ELF_FILE_H
#define GMONFMT_SYMBOLS_ELF_FILE_H

#include "gmonfmt/base/cursor.h"

struct elf_section {
    const char *name; /* "" if it has none */
    uint32_t type, link, info;
    uint64_t flags, address, size;
    const uint8_t *data; /* SIZE bytes; NULL for SHT_NOBITS or if they lie outside the file */
};

struct elf_segment {
    uint32_t type, flags;
    uint64_t offset, address, file_size, memory_size;
    const uint8_t *data; /* FILE_SIZE bytes; NULL if they lie outside the file */
};

struct elf_file {
    const uint8_t *data;
    size_t size;
    unsigned pointer_size;
    bool big_endian;
    uint16_t type, machine;
    uint32_t section_count, segment_count;
    /* Unless NULL, .symtab seems to hold only the entries with these indexes.  */
    const uint32_t *subset;
    uint32_t subset_count;
    /* The rest is private.  */
    size_t sections_offset, segments_offset;
    struct elf_section section_names;
};

bool elf_open(struct elf_file *elf, const uint8_t *data, size_t size, struct parse_error *error);

/* A cursor over DATA, which may be NULL, with the file's word size and byte order.  */
struct cursor elf_cursor(const struct elf_file *elf, const uint8_t *data, uint64_t size);

/* Each is false if there is no such thing.  */
bool elf_section(const struct elf_file *elf, uint32_t index, struct elf_section *section);
bool elf_section_named(const struct elf_file *elf, const char *name, struct elf_section *section);
bool elf_section_of_type(const struct elf_file *elf, uint32_t type, struct elf_section *section);
bool elf_segment(const struct elf_file *elf, uint32_t index, struct elf_segment *segment);

/* The SIZE bytes that are loaded at link-time ADDRESS, or NULL.  */
const uint8_t *elf_bytes_at(const struct elf_file *elf, uint64_t address, uint64_t size);

/* The build ID, or NULL.  */
const uint8_t *elf_build_id(const struct elf_file *elf, size_t *size);

/* The file name in .gnu_debuglink and that file's CRC-32, or NULL.  */
const char *elf_debuglink(const struct elf_file *elf, uint32_t *crc);

struct elf_symbol {
    const char *name; /* "" if it has none */
    uint64_t address; /* without ARM's Thumb bit */
    uint64_t size;
    uint32_t section; /* an index, or SHN_UNDEF, SHN_ABS... */
    uint8_t type, binding, visibility;
    bool thumb; /* it had that bit */
};

struct elf_symbols {
    uint32_t count;
    const char *names; /* the string table, up to its last NUL */
    size_t names_size;
    /* The rest is private.  */
    struct cursor entries;
    const uint32_t *subset;
    bool thumb;
};

/* Open SECTION, of type SHT_SYMTAB or SHT_DYNSYM.  False if it is damaged.  */
bool elf_symbols_open(struct elf_symbols *symbols, const struct elf_file *elf,
                      const struct elf_section *section);
bool elf_symbol(const struct elf_symbols *symbols, uint32_t index, struct elf_symbol *symbol);

#endif
