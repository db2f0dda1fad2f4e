#include "gmonfmt/symbols/symtab_subset.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/symbols/branch.h"
#include "gmonfmt/symbols/fragment.h"

#include <elf.h>
#include <string.h>

enum {
    /* Code is marked as wanted in granules of this many bytes.  */
    GRANULE = 512,
    /* A histogram's bin reaches no further from an address than this.  */
    REACH = 4,
    /* A symbol that spans more granules than this is always kept, to save checking each.  */
    MOST_GRANULES = 1 << 10,
    /* How many jumps in a row are followed.  Each costs a pass over the symbols.  */
    MOST_JUMPS = 4,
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

static size_t bitmap_size(const struct symtab_subset *subset)
{
    return (size_t)(subset->size / GRANULE / 8 + 1);
}

void symtab_subset_init(struct symtab_subset *subset, uint64_t low, uint64_t size)
{
    *subset = (struct symtab_subset){.low = low, .size = size};
    buffer_extend(&subset->wanted, bitmap_size(subset));
}

void symtab_subset_fini(struct symtab_subset *subset)
{
    buffer_fini(&subset->wanted);
    buffer_fini(&subset->followed);
    buffer_fini(&subset->indexes);
}

/* The granules from FIRST up to END.  */
struct span {
    uint64_t first, end;
};

static struct span span_of(const struct symtab_subset *subset, uint64_t address, uint64_t size)
{
    uint64_t offset = address - subset->low;
    if (offset >= subset->size)
        return (struct span){0, 0};
    uint64_t last = size < subset->size - offset ? offset + size : subset->size;
    return (struct span){offset / GRANULE, last / GRANULE + 1};
}

static void want_span(struct symtab_subset *subset, struct span span)
{
    for (uint64_t i = span.first; i < span.end && i < span.first + MOST_GRANULES; i++)
        set_bit(&subset->wanted, i);
}

static bool is_wanted(const struct symtab_subset *subset, const struct elf_symbol *symbol)
{
    struct span span = span_of(subset, symbol->address, symbol->size);
    bool wanted = span.end - span.first > MOST_GRANULES;
    for (uint64_t i = span.first; i < span.end && !wanted; i++)
        wanted = has_bit(&subset->wanted, i);
    return wanted;
}

void symtab_subset_want(struct symtab_subset *subset, uint64_t address)
{
    if (subset->wanted.failed)
        return;
    want_span(subset, span_of(subset, address - REACH, REACH));
    want_span(subset, span_of(subset, address, REACH));
}

void symtab_subset_follow(struct symtab_subset *subset, uint64_t address)
{
    if (address - subset->low >= subset->size)
        return;
    symtab_subset_want(subset, address);
    buffer_append(&subset->followed, &address, sizeof address);
}

static bool holds_any(const struct elf_symbol *symbol, const struct buffer *sorted)
{
    size_t rank = sort_rank(sorted, sizeof(uint64_t), symbol->address + symbol->size - 1);
    return rank && ((const uint64_t *)sorted->data)[rank - 1] >= symbol->address;
}

static void follow_function(struct symtab_subset *subset, const struct elf_file *elf,
                            const struct elf_symbol *symbol)
{
    struct branch_scan scan = {.code = {elf, 0, symbol->address,
                                        elf_bytes_at(elf, symbol->address, symbol->size),
                                        (size_t)symbol->size},
                               .thumb = symbol->thumb};
    for (struct branch branch; scan.code.bytes && branch_next(&scan, &branch);)
        if (branch.kind == BRANCH_JUMP && branch.way == BRANCH_DIRECT)
            symtab_subset_follow(subset, branch.target);
}

static bool follow_jumps(struct symtab_subset *subset, const struct elf_file *elf,
                         const struct elf_symbols *symbols)
{
    struct buffer decoded = {0}; /* a bit for each symbol */
    bool enough = buffer_extend(&decoded, symbols->count / 8 + 1);
    for (int round = 0; enough && round < MOST_JUMPS && subset->followed.size; round++) {
        enough = sort_by_key(&subset->followed, sizeof(uint64_t));
        struct buffer sorted = subset->followed;
        subset->followed = (struct buffer){0};
        struct elf_symbol symbol;
        for (uint32_t i = 1; enough && elf_symbol(symbols, i, &symbol); i++) {
            if (symbol.type == STT_FUNC && symbol.size && !has_bit(&decoded, i) &&
                is_wanted(subset, &symbol) && holds_any(&symbol, &sorted)) {
                set_bit(&decoded, i);
                follow_function(subset, elf, &symbol);
            }
        }
        buffer_fini(&sorted);
    }
    buffer_fini(&decoded);
    return enough && !subset->followed.failed;
}

/* Extend each wanted stretch back to a granule in which a function starts, since a symbol with no
   size may begin any distance before an address that it holds.  */
static bool reach_back(struct symtab_subset *subset, const struct elf_symbols *symbols)
{
    struct buffer starts = {0};
    if (!buffer_extend(&starts, bitmap_size(subset)))
        return false;
    struct elf_symbol symbol;
    for (uint32_t i = 1; elf_symbol(symbols, i, &symbol); i++)
        if (symbol.type == STT_FUNC && symbol.address - subset->low < subset->size)
            set_bit(&starts, (symbol.address - subset->low) / GRANULE);
    bool seeking = false;
    for (uint64_t i = subset->size / GRANULE + 1; i-- > 0;) {
        bool wanted = has_bit(&subset->wanted, i);
        if (seeking)
            set_bit(&subset->wanted, i);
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

/* Set a bit in FAMILIES for the family of each wanted fragment; it stays empty if there is none.
   False if memory ran out, or if a fragment is nameless, so that any function could be its
   parent.  */
static bool find_families(struct buffer *families, const struct symtab_subset *subset,
                          const struct elf_symbols *symbols)
{
    struct elf_symbol symbol;
    for (uint32_t i = 1; elf_symbol(symbols, i, &symbol); i++) {
        size_t stem_length;
        if (!is_wanted(subset, &symbol) ||
            fragment_classify(symbol.name, &stem_length) == FRAGMENT_NONE)
            continue;
        if (!stem_length || (!families->size && !buffer_extend(families, FAMILY_BITS / 8)))
            return false;
        set_bit(families, family_of(symbol.name));
        const char *coroutine = fragment_coroutine(symbol.name, &stem_length);
        if (coroutine)
            set_bit(families, family_of(coroutine));
    }
    return true;
}

static bool want_kin(struct symtab_subset *subset, const struct elf_symbols *symbols,
                     const char *prefix)
{
    struct buffer families = {0};
    bool known = find_families(&families, subset, symbols);
    size_t length = strlen(prefix);
    struct elf_symbol symbol;
    for (uint32_t i = 1; known && elf_symbol(symbols, i, &symbol); i++)
        if ((symbol.name[0] == prefix[0] && strncmp(symbol.name, prefix, length) == 0) ||
            (families.size && has_bit(&families, family_of(symbol.name))))
            want_span(subset, span_of(subset, symbol.address, symbol.size));
    buffer_fini(&families);
    return known;
}

/* To find the subset then costs more than it saves.  */
static bool is_mostly_wanted(const struct symtab_subset *subset)
{
    uint64_t granules = subset->size / GRANULE + 1, wanted = 0;
    for (uint64_t i = 0; i < granules; i++)
        wanted += has_bit(&subset->wanted, i);
    return wanted > granules / 2;
}

void symtab_subset_apply(struct symtab_subset *subset, struct elf_file *elf, const char *prefix)
{
    struct elf_section section;
    struct elf_symbols symbols;
    if (subset->wanted.failed || is_mostly_wanted(subset) ||
        !elf_section_of_type(elf, SHT_SYMTAB, &section) ||
        !elf_symbols_open(&symbols, elf, &section) || !follow_jumps(subset, elf, &symbols) ||
        !reach_back(subset, &symbols) || !want_kin(subset, &symbols, prefix))
        return;
    struct elf_symbol symbol;
    for (uint32_t i = 0; elf_symbol(&symbols, i, &symbol); i++)
        if (i == 0 || symbol.type == STT_FILE || is_wanted(subset, &symbol))
            buffer_append(&subset->indexes, &i, sizeof i);
    if (!subset->indexes.failed) {
        elf->subset = (const uint32_t *)subset->indexes.data;
        elf->subset_count = (uint32_t)(subset->indexes.size / sizeof(uint32_t));
    }
}
