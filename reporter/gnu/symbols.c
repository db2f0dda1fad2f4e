#include "reporter/gnu/symbols.h"

#include "gmonfmt/base/sort.h"
#include "reporter/util/diag.h"

#include <stdlib.h>

static bool take_from_elf(struct gnu_symbols *symbols, const struct elf_file *elf,
                          const struct options *options)
{
    struct symtab table;
    unsigned flags = (options->no_static ? SYMTAB_GNU_NO_STATIC : 0U) |
                     (options->functions_only ? SYMTAB_GNU_NO_LABELS : 0U);
    bool ok = symtab_init_gnu(&table, elf, flags);
    for (size_t i = 0; i < table.count; i++)
        *APPEND(symbols->items, symbols->count) = table.symbols[i];
    symtab_fini(&table);
    return ok || diag_fail("%s: out of memory", options->executable);
}

static int leading_underscores(const char *name)
{
    return name[0] != '_' ? 0 : name[1] != '_' ? 1 : 2;
}

/* Of the names for one address, the best comes first.  Until the names are chosen, END holds the
   place in the listing.  */
static int by_address_and_merit(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    int order = COMPARE(a->address, b->address);
    if (!order)
        order = b->global - a->global;
    if (!order)
        order = leading_underscores(a->name) - leading_underscores(b->name);
    return order ? order : COMPARE(a->end, b->end);
}

static bool take_from_listing(struct gnu_symbols *symbols, const char *path)
{
    if (!symbol_listing_init(&symbols->listing, path))
        return false;
    uint32_t listed = 0;
    for (size_t i = 0; i < symbols->listing.count; i++) {
        const struct listed_symbol *it = &symbols->listing.symbols[i];
        if (it->type == 't' || it->type == 'T')
            *APPEND(symbols->items, listed) = (struct symbol){.address = it->address,
                                                              .end = i,
                                                              .name = it->name,
                                                              .global = it->type == 'T',
                                                              .function = true};
    }
    array_sort(symbols->items, listed, sizeof *symbols->items, by_address_and_merit);
    for (uint32_t i = 0; i < listed; i++)
        if (!i || symbols->items[i].address != symbols->items[i - 1].address)
            symbols->items[symbols->count++] = symbols->items[i];
    return true;
}

bool gnu_symbols_init(struct gnu_symbols *symbols, const struct elf_file *elf,
                      const struct options *options)
{
    *symbols = (struct gnu_symbols){0};
    struct elf_section text;
    if (!elf_section_named(elf, ".text", &text))
        return diag_fail("%s: no .text section", options->executable);
    const char *listing = options->symbol_file;
    if (!(listing ? take_from_listing(symbols, listing) : take_from_elf(symbols, elf, options)))
        return false;
    if (!symbols->count)
        return diag_fail("%s: no function symbols", listing ? listing : options->executable);
    for (uint32_t i = 0; i < symbols->count; i++)
        symbols->items[i].end =
            i + 1 < symbols->count ? symbols->items[i + 1].address : text.address + text.size;
    return true;
}

void gnu_symbols_fini(struct gnu_symbols *symbols)
{
    free(symbols->items);
    symbol_listing_fini(&symbols->listing);
}

uint32_t gnu_symbols_rank(const struct gnu_symbols *symbols, uint64_t address)
{
    struct buffer items = {.data = (uint8_t *)symbols->items,
                           .size = symbols->count * sizeof *symbols->items};
    return (uint32_t)sort_rank(&items, sizeof *symbols->items, address);
}
