#include "gmonfmt/symbols/symtab_build.h"

#include "gmonfmt/base/sort.h"

bool symtab_choose(struct symtab *table, struct buffer *losers)
{
    if (!sort_by_key(&table->store, sizeof(struct symbol)))
        return false;
    struct symbol *symbols = (struct symbol *)table->store.data;
    size_t kept = 0;
    for (size_t i = 0; i < table->store.size / sizeof *symbols; i++) {
        if (!kept || symbols[kept - 1].address != symbols[i].address) {
            symbols[kept++] = symbols[i];
            continue;
        }
        bool better = symbols[i].merit > symbols[kept - 1].merit;
        if (losers)
            buffer_append(losers, &symbols[better ? kept - 1 : i], sizeof *symbols);
        if (better)
            symbols[kept - 1] = symbols[i];
    }
    table->symbols = symbols;
    table->count = kept;
    return !losers || !losers->failed;
}

void symtab_fini(struct symtab *table)
{
    buffer_fini(&table->store);
    buffer_fini(&table->aliases);
    buffer_fini(&table->made_names);
    buffer_fini(&table->holders);
    *table = (struct symtab){0};
}

const struct symbol *symtab_find(const struct symtab *table, uint64_t address)
{
    struct buffer symbols = {.data = (uint8_t *)table->symbols,
                             .size = table->count * sizeof *table->symbols};
    size_t rank = sort_rank(&symbols, sizeof *table->symbols, address);
    return rank && address < table->symbols[rank - 1].end ? &table->symbols[rank - 1] : NULL;
}

const struct symbol *symtab_aliases(const struct symtab *table, const struct symbol *symbol,
                                    size_t *count)
{
    const struct symbol *aliases = (const struct symbol *)table->aliases.data;
    *count = table->aliases.size / sizeof *aliases;
    if (!symbol || !*count)
        return aliases;
    size_t end = sort_rank(&table->aliases, sizeof *aliases, symbol->address), first = end;
    while (first && aliases[first - 1].address == symbol->address)
        first--;
    *count = end - first;
    return aliases + first;
}
