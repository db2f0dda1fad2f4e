#include "gmonfmt/symbols/shortlist.h"

#include "gmonfmt/symbols/fragment.h"

#include <elf.h>
#include <string.h>

enum {
    GRANULE = 512,
    /* A histogram's bin reaches no further from an address than this.  */
    REACH = 4,
    /* A symbol of more granules than this is kept without a look at them.  */
    MOST_GRANULES = 1 << 10,
    FAMILY_BITS = 1 << 17,
    LONGEST_FAMILY_NAME = 256
};

static void set_bit(struct buffer *bits, uint64_t index)
{
    bits->data[index / 8] |= (uint8_t)(1U << index % 8);
}

static bool has_bit(const struct buffer *bits, uint64_t index)
{
    return bits->data[index / 8] >> index % 8 & 1;
}

static size_t bitmap_size(const struct shortlist *list)
{
    return (size_t)(list->size / GRANULE / 8 + 1);
}

void shortlist_init(struct shortlist *list, uint64_t low, uint64_t size)
{
    *list = (struct shortlist){.low = low, .size = size};
    buffer_extend(&list->wanted, bitmap_size(list));
}

void shortlist_fini(struct shortlist *list)
{
    buffer_fini(&list->wanted);
    buffer_fini(&list->indexes);
}

/* The granules from FIRST up to END.  */
struct span {
    uint64_t first, end;
};

static struct span span_of(const struct shortlist *list, uint64_t address, uint64_t size)
{
    uint64_t offset = address - list->low;
    if (offset >= list->size)
        return (struct span){0, 0};
    uint64_t last = size < list->size - offset ? offset + size : list->size;
    return (struct span){offset / GRANULE, last / GRANULE + 1};
}

static void want_span(struct shortlist *list, struct span span)
{
    for (uint64_t i = span.first; i < span.end && i < span.first + MOST_GRANULES; i++)
        set_bit(&list->wanted, i);
}

static bool is_wanted(const struct shortlist *list, const struct elf_symbol *symbol)
{
    struct span span = span_of(list, symbol->address, symbol->size);
    bool wanted = span.end - span.first > MOST_GRANULES;
    for (uint64_t i = span.first; i < span.end && !wanted; i++)
        wanted = has_bit(&list->wanted, i);
    return wanted;
}

void shortlist_want(struct shortlist *list, uint64_t address)
{
    if (list->wanted.failed)
        return;
    want_span(list, span_of(list, address - REACH, REACH));
    want_span(list, span_of(list, address, REACH));
}

/* A symbol with no size may begin any distance before the address that it holds.  */
static bool reach_back(struct shortlist *list, const struct elf_symbols *symbols)
{
    struct buffer starts = {0};
    if (!buffer_extend(&starts, bitmap_size(list)))
        return false;
    struct elf_symbol symbol;
    for (uint32_t i = 1; elf_symbol(symbols, i, &symbol); i++)
        if (symbol.type == STT_FUNC && symbol.address - list->low < list->size)
            set_bit(&starts, (symbol.address - list->low) / GRANULE);
    bool seeking = false;
    for (uint64_t i = list->size / GRANULE + 1; i-- > 0;) {
        bool wanted = has_bit(&list->wanted, i);
        if (seeking)
            set_bit(&list->wanted, i);
        seeking = wanted || (seeking && !has_bit(&starts, i));
    }
    buffer_fini(&starts);
    return true;
}

/* A function and all its fragments have the same name up to the first dot.  */
static uint64_t family_of(const char *name)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < LONGEST_FAMILY_NAME && name[i] && name[i] != '.'; i++)
        hash = hash * 33 + (uint8_t)name[i];
    return hash % FAMILY_BITS;
}

/* FAMILIES stays empty if no fragment is wanted.  False if any function could be a parent.  */
static bool find_families(struct buffer *families, const struct shortlist *list,
                          const struct elf_symbols *symbols)
{
    struct elf_symbol symbol;
    for (uint32_t i = 1; elf_symbol(symbols, i, &symbol); i++) {
        size_t stem_length;
        if (!is_wanted(list, &symbol) ||
            fragment_classify(symbol.name, &stem_length) == FRAGMENT_NONE)
            continue;
        if (!stem_length || (!families->size && !buffer_extend(families, FAMILY_BITS / 8)))
            return false;
        set_bit(families, family_of(symbol.name));
    }
    return true;
}

static bool want_kin(struct shortlist *list, const struct elf_symbols *symbols, const char *prefix)
{
    struct buffer families = {0};
    bool known = find_families(&families, list, symbols);
    size_t length = strlen(prefix);
    struct elf_symbol symbol;
    for (uint32_t i = 1; known && elf_symbol(symbols, i, &symbol); i++)
        if ((symbol.name[0] == prefix[0] && strncmp(symbol.name, prefix, length) == 0) ||
            (families.size && has_bit(&families, family_of(symbol.name))))
            want_span(list, span_of(list, symbol.address, symbol.size));
    buffer_fini(&families);
    return known;
}

void shortlist_apply(struct shortlist *list, struct elf_file *elf, const char *prefix)
{
    struct elf_section section;
    struct elf_symbols symbols;
    if (list->wanted.failed || !elf_section_of_type(elf, SHT_SYMTAB, &section) ||
        !elf_symbols_open(&symbols, elf, &section) || !reach_back(list, &symbols) ||
        !want_kin(list, &symbols, prefix))
        return;
    struct elf_symbol symbol;
    for (uint32_t i = 0; elf_symbol(&symbols, i, &symbol); i++)
        if (i == 0 || symbol.type == STT_FILE || is_wanted(list, &symbol))
            buffer_append(&list->indexes, &i, sizeof i);
    if (!list->indexes.failed) {
        elf->shortlist = (const uint32_t *)list->indexes.data;
        elf->shortlist_count = (uint32_t)(list->indexes.size / sizeof(uint32_t));
    }
}
