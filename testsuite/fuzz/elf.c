/* The input is an ELF file.  Both symbol tables are built from it and must keep their promises,
   and so must the decoders that read its functions.  */
#include "gmonfmt/symbols/branch.h"
#include "gmonfmt/symbols/fragment.h"
#include "gmonfmt/symbols/symtab_unwind.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Where bytes are read to, so that a bad pointer shows.  */
static volatile size_t sink;

static void check_table(const struct symtab *table, bool has_true_sizes)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct symbol *symbol = &table->symbols[i];
        size_t stem_length;
        fragment_classify(symbol->name, &stem_length);
        if (stem_length > strlen(symbol->name) || fragment_root(symbol)->parent ||
            (i > 0 && (symbol[-1].address >= symbol->address || symbol[-1].end > symbol->address)))
            abort();
        size_t count;
        const struct symbol *aliases = symtab_aliases(table, symbol, &count);
        if (count && aliases[count - 1].address != symbol->address)
            abort();
        if (has_true_sizes && symtab_find(table, symbol->end - 1) != symbol)
            abort();
    }
}

static void check_found(void *context, uint64_t address)
{
    const struct symbol *symbol = context;
    if (address < symbol->address || address > symbol->end)
        abort();
}

static void check_code(const struct elf_file *elf, struct symbol symbol)
{
    uint64_t size = symbol.end - symbol.address;
    const uint8_t *bytes = elf_bytes_at(elf, symbol.address, size);
    if (!bytes)
        return;
    /* A copy, so that a read beyond the function shows.  */
    uint8_t *copy = memcpy(malloc(size), bytes, size);
    struct machine_code code = {elf, machine_got(elf), symbol.address, copy, size};
    struct branch_scan scan = {.code = code, .thumb = symbol.thumb};
    uint64_t reached = 0;
    for (struct branch branch; branch_next(&scan, &branch);) {
        uint64_t offset = branch.address - code.address;
        if (offset < reached || offset >= size || branch.end == branch.address)
            abort();
        reached = branch.end - code.address;
        struct branch call = branch_before(&code, symbol.thumb, branch.end);
        if (call.end != branch.end || (call.kind != BRANCH_NONE && call.kind != BRANCH_CALL))
            abort();
    }
    machine_pointers(&code,
                     &(struct machine_search){symbol.address, symbol.end, check_found, &symbol});
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct elf_file elf;
    struct parse_error error;
    if (!elf_open(&elf, data, size, &error))
        return 0;
    size_t id_size;
    uint32_t crc;
    const uint8_t *id = elf_build_id(&elf, &id_size);
    const char *link = elf_debuglink(&elf, &crc);
    sink = (id ? id[id_size - 1] : 0) + (link ? strlen(link) : 0);

    struct symtab table;
    if (!symtab_init(&table, &elf, size % 2 ? &elf : NULL) || !fragments_link(&table, &elf))
        abort();
    check_table(&table, true);
    for (size_t i = 0; i < table.count; i++)
        check_code(&elf, table.symbols[i]);
    symtab_fini(&table);
    if (!symtab_init_joined(&table, &elf, &elf) || !symtab_add_unwound(&table, &elf, &error))
        abort();
    check_table(&table, true);
    symtab_fini(&table);
    if (!symtab_init_gnu(&table, &elf, size % 8))
        abort();
    check_table(&table, false);
    symtab_fini(&table);
    return 0;
}
