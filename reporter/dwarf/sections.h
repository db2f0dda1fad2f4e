/* The debug sections of one ELF file, compressed or not.  */
#ifndef REPORTER_DWARF_SECTIONS_H
#define REPORTER_DWARF_SECTIONS_H

#include "reporter/dwarf/dwarf_context.h"
#include "reporter/dwarf/form.h"
#include "reporter/util/mapped.h"

enum section_id {
    SECTION_INFO,
    SECTION_ABBREV,
    SECTION_ADDR,
    SECTION_ARANGES,
    SECTION_CU_INDEX,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_COUNT
};

struct section {
    struct cursor stored; /* the bytes in the file, after any compression header */
    uint64_t size;        /* unpacked; 0 if there is no such section */
    bool is_packed;
    uint32_t packing;
    struct packed *packed; /* made on first use */
};

struct sections {
    const char *path;
    struct dwarf_context *context;
    struct mapped_elf file;
    struct section items[SECTION_COUNT];
    uint64_t code_start, code_end; /* the addresses that executable sections span */
};

/* Open the file at PATH; if SPLIT, for its sections that end in .dwo.  False if there are no
   debugging entries in it.  */
bool sections_init(struct sections *sections, const char *path, bool split,
                   struct dwarf_context *context);
void sections_fini(struct sections *sections);

/* A cursor over SIZE bytes at OFFSET, or over as many as the section has.  Its offsets count from
   the section's start, and it may be moved only within those bytes.  */
struct cursor sections_read(struct sections *sections, enum section_id id, uint64_t offset,
                            uint64_t size);

/* The size, length field included, of the unit or table at OFFSET; 0, with a warning, if it does
   not fit in the section.  */
uint64_t sections_record_size(struct sections *sections, enum section_id id, uint64_t offset);

/* A cursor over what follows the length field of that record, which also sets OFFSET_SIZE.  */
struct cursor sections_record(struct sections *sections, enum section_id id, uint64_t offset,
                              uint8_t *offset_size);

/* The number of SIZE bytes at OFFSET.  False, with a warning, if it is not there.  */
bool sections_number(struct sections *sections, enum section_id id, uint64_t offset, unsigned size,
                     uint64_t *number);

/* The string at OFFSET, or NULL with a warning.  */
const char *sections_string(struct sections *sections, enum section_id id, uint64_t offset);

/* Linkers leave the debug info of the functions that they discard, at address 0, 1 or -1.  */
static inline bool sections_hold_code(const struct sections *sections, uint64_t address)
{
    return address >= sections->code_start && address < sections->code_end;
}

/* Warn of PROBLEM at OFFSET, and return false.  */
bool sections_fail(struct sections *sections, enum section_id id, uint64_t offset,
                   const char *problem);

/* Whether VERSION, of the record at OFFSET, is one that can be read.  If not, the warning tells a
   newer version from damage.  */
bool sections_check_version(struct sections *sections, enum section_id id, uint64_t offset,
                            uint16_t version);

#endif
