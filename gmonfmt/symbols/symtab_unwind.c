#include "gmonfmt/symbols/symtab_unwind.h"

#include "gmonfmt/symbols/symtab_build.h"

#include <elf.h>

/* How a pointer is encoded: a format in the low bits, and what it is relative to.  */
enum {
    FORMAT_MASK = 0x0f,
    FORMAT_WORD = 0x00,
    FORMAT_ULEB = 0x01,
    FORMAT_U16 = 0x02,
    FORMAT_U32 = 0x03,
    FORMAT_U64 = 0x04,
    FORMAT_SLEB = 0x09,
    FORMAT_S16 = 0x0a,
    FORMAT_S32 = 0x0b,
    FORMAT_S64 = 0x0c,
    RELATIVE_TO_ITSELF = 0x10
};

enum {
    /* An augmentation has one letter for each of a few properties.  */
    LONGEST_CIE_HEAD = 128
};

static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & FORMAT_MASK) {
    case FORMAT_WORD:
        return cursor_addr(cursor);
    case FORMAT_ULEB:
        return cursor_uleb(cursor);
    case FORMAT_SLEB:
        return (uint64_t)cursor_sleb(cursor);
    case FORMAT_U16:
        return cursor_u16(cursor);
    case FORMAT_S16:
        return (uint64_t)(int16_t)cursor_u16(cursor);
    case FORMAT_U32:
        return cursor_u32(cursor);
    case FORMAT_S32:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    case FORMAT_U64:
    case FORMAT_S64:
        return cursor_u64(cursor);
    default:
        cursor->failed = true;
        return 0;
    }
}

/* Read from the common information entry (CIE) at OFFSET how its functions' addresses are encoded.
 */
static bool read_encoding(struct cursor section, uint64_t offset, uint8_t *encoding)
{
    cursor_seek(&section, offset);
    uint32_t size = cursor_u32(&section);
    struct cursor cie = cursor_take(&section, size < LONGEST_CIE_HEAD ? size : LONGEST_CIE_HEAD);
    if (cursor_u32(&cie) != 0)
        return false;
    uint8_t version = cursor_u8(&cie);
    const char *augmentation = cursor_string(&cie);
    *encoding = FORMAT_WORD;
    if (*augmentation != 'z')
        return !cie.failed;
    cursor_uleb(&cie); /* the factors for code and data */
    cursor_sleb(&cie);
    if (version == 1) /* the register with the return address */
        cursor_u8(&cie);
    else
        cursor_uleb(&cie);
    cursor_uleb(&cie); /* the size of what follows */
    for (const char *letter = augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            *encoding = cursor_u8(&cie);
        else if (*letter == 'L')
            cursor_u8(&cie);
        else if (*letter == 'P')
            read_encoded(&cie, cursor_u8(&cie));
    }
    return !cie.failed && (*encoding & ~FORMAT_MASK) <= RELATIVE_TO_ITSELF;
}

static bool list_functions(struct buffer *found, const struct symtab *table,
                           const struct elf_file *elf, const struct elf_section *section,
                           struct parse_error *error)
{
    const struct cursor whole = elf_cursor(elf, section->data, section->size);
    for (struct cursor rest = whole; cursor_left(&rest);) {
        size_t offset = rest.offset;
        uint32_t size = cursor_u32(&rest);
        if (!size && !rest.failed)
            continue;
        struct cursor entry = cursor_take(&rest, size);
        uint32_t back = cursor_u32(&entry); /* to its CIE; 0 in a CIE */
        if (entry.failed)
            return parse_fail(error, offset, "entry is cut short");
        if (!back)
            continue;
        uint8_t encoding;
        if (!read_encoding(whole, (uint64_t)offset + sizeof size - back, &encoding))
            return parse_fail(error, offset, "entry has no sound CIE");
        uint64_t address = encoding & RELATIVE_TO_ITSELF ? section->address + entry.offset : 0;
        address += read_encoded(&entry, encoding);
        uint64_t length = read_encoded(&entry, encoding);
        if (entry.failed)
            return parse_fail(error, offset, "entry has no sound addresses");
        struct symbol symbol = {.address = address,
                                .end = address + length,
                                .name = "<nameless>",
                                .function = true,
                                .nameless = true};
        if (symbol.address < symbol.end && !symtab_find(table, address))
            buffer_append(found, &symbol, sizeof symbol);
    }
    return true;
}

bool symtab_add_unwound(struct symtab *table, const struct elf_file *elf, struct parse_error *error)
{
    *error = (struct parse_error){0};
    struct elf_section section;
    /* On ARM a symbol must also say whether its code is Thumb, which no unwind table does.  */
    if (elf->machine == EM_ARM || !elf_section_named(elf, ".eh_frame", &section))
        return true;
    struct buffer found = {0};
    list_functions(&found, table, elf, &section, error);
    bool enough = !found.failed;
    if (enough && found.size) {
        buffer_truncate(&table->store, table->count * sizeof *table->symbols);
        buffer_append(&table->store, found.data, found.size);
        enough = symtab_choose(table, NULL);
    }
    buffer_fini(&found);
    for (size_t i = 1; enough && i < table->count; i++)
        if (table->symbols[i - 1].end > table->symbols[i].address)
            table->symbols[i - 1].end = table->symbols[i].address;
    return enough;
}
