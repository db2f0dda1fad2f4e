#include "gmonfmt/symbols/fragment.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/symbols/fragment_name.h"
#include "gmonfmt/symbols/machine.h"

/* A function whose code refers to a nameless region.  There are several where the function that
   holds the region in the source was inlined.  */
struct holder {
    uint64_t pair; /* from pair_of */
};

struct scan {
    struct symtab *table;
    const struct symbol *function;
};

bool fragment_is_orphan(const struct symbol *symbol)
{
    return symbol && symbol->fragment == FRAGMENT_REGION && symbol->name[0] == '.' &&
           !symbol->parent;
}

static uint64_t pair_of(const struct symtab *table, const struct symbol *function,
                        const struct symbol *region)
{
    return (uint64_t)(function - table->symbols) << 32 | (uint64_t)(region - table->symbols);
}

static const struct symbol *region_of(const struct symtab *table, struct holder holder)
{
    return &table->symbols[(uint32_t)holder.pair];
}

static const struct symbol *function_of(const struct symtab *table, struct holder holder)
{
    return &table->symbols[holder.pair >> 32];
}

void fragments_adopt_orphan(struct symtab *table, const struct symbol *region,
                            const struct symbol *function)
{
    if (!fragment_is_orphan(region))
        return;
    fragment_adopt(&table->symbols[region - table->symbols], function);
    table->orphans -= !fragment_is_orphan(region);
}

static void note_reference(void *context, uint64_t address)
{
    const struct scan *scan = context;
    const struct symbol *region = symtab_find(scan->table, address);
    if (fragment_is_orphan(region) && region->address == address &&
        fragment_root(scan->function) != region) {
        struct holder holder = {pair_of(scan->table, scan->function, region)};
        buffer_append(&scan->table->holders, &holder, sizeof holder);
    }
}

static bool find_holders(struct symtab *table, const struct elf_file *elf)
{
    struct scan scan = {table, NULL};
    struct machine_search search = {UINT64_MAX, 0, note_reference, &scan};
    for (size_t i = 0; i < table->count; i++) {
        if (fragment_is_orphan(&table->symbols[i])) {
            table->orphans++;
            search.high = table->symbols[i].address;
            search.low = search.low < search.high ? search.low : search.high;
        }
    }
    if (!table->orphans)
        return true;
    struct machine_code code = {.elf = elf, .got = machine_got(elf)};
    for (size_t i = 0; i < table->count; i++) {
        scan.function = &table->symbols[i];
        uint64_t size = scan.function->end - scan.function->address;
        code.address = scan.function->address;
        code.bytes = elf_bytes_at(elf, code.address, size);
        code.size = (size_t)size;
        if (code.bytes && !scan.function->plt)
            machine_references(&code, &search);
    }
    return sort_by_key(&table->holders, sizeof(struct holder));
}

/* A region with a single holder becomes its child.  One with several stays an orphan until a
   profile shows which of them ran.  */
static bool adopt_by_sole_holders(struct symtab *table)
{
    const struct holder *holders = (const struct holder *)table->holders.data;
    size_t count = table->holders.size / sizeof *holders;
    struct buffer tally = {0};
    uint32_t *functions = count ? buffer_extend(&tally, table->count * sizeof *functions) : NULL;
    if (!functions)
        return count == 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || holders[i].pair != holders[i - 1].pair)
            functions[region_of(table, holders[i]) - table->symbols]++;
    for (size_t i = 0; i < count; i++)
        if (functions[region_of(table, holders[i]) - table->symbols] == 1)
            fragments_adopt_orphan(table, region_of(table, holders[i]),
                                   function_of(table, holders[i]));
    buffer_fini(&tally);
    return true;
}

bool fragments_link(struct symtab *table, const struct elf_file *elf)
{
    table->orphans = 0;
    buffer_truncate(&table->holders, 0);
    if (fragments_link_by_name(table) && find_holders(table, elf) && adopt_by_sole_holders(table))
        return true;
    buffer_truncate(&table->holders, 0);
    return false;
}

void fragments_adopt_held_by(struct symtab *table, const struct symbol *function)
{
    const struct holder *holders = (const struct holder *)table->holders.data;
    uint64_t last_pair = pair_of(table, function, table->symbols) | UINT32_MAX;
    size_t i = sort_rank(&table->holders, sizeof *holders, last_pair);
    for (; i > 0 && function_of(table, holders[i - 1]) == function; i--)
        fragments_adopt_orphan(table, region_of(table, holders[i - 1]), function);
}

const struct symbol *fragment_root(const struct symbol *symbol)
{
    while (symbol && symbol->parent)
        symbol = symbol->parent;
    return symbol;
}
