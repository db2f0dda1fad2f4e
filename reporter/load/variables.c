#include "reporter/load/variables.h"

#include "reporter/util/demangle.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

struct variable_list {
    struct variable *items; /* by address */
    size_t count;
};

/* Of aliases the shortest comes last, and is the one that is found.  */
static int by_address(const void *left, const void *right)
{
    const struct variable *a = left, *b = right;
    int order = COMPARE(a->address, b->address);
    if (!order)
        order = COMPARE(strlen(b->symbol), strlen(a->symbol));
    return order ? order : strcmp(a->symbol, b->symbol);
}

static bool read_table(struct variable_list *list, const struct elf_file *elf, uint32_t type)
{
    struct elf_section section;
    struct elf_symbols symbols;
    if (!elf->data || !elf_section_of_type(elf, type, &section) ||
        !elf_symbols_open(&symbols, elf, &section))
        return false;
    struct elf_symbol symbol;
    for (uint32_t i = 0; elf_symbol(&symbols, i, &symbol); i++)
        if (symbol.type == STT_OBJECT && symbol.section != SHN_UNDEF && symbol.size && *symbol.name)
            *APPEND(list->items, list->count) =
                (struct variable){symbol.name, symbol.address, symbol.size};
    array_sort(list->items, list->count, sizeof *list->items, by_address);
    return true;
}

static const struct variable_list *list_of(struct variables *variables, const struct module *module)
{
    uint32_t *number = map_at(&variables->list_index, module->object, 0);
    if (!*number) {
        struct variable_list *list = APPEND(variables->lists, variables->list_count);
        *number = (uint32_t)variables->list_count;
        if (!read_table(list, &module->debug.elf, SHT_SYMTAB) &&
            !read_table(list, &module->file.elf, SHT_SYMTAB))
            read_table(list, &module->file.elf, SHT_DYNSYM);
    }
    return &variables->lists[*number - 1];
}

const struct variable *variables_find(struct variables *variables, const struct module *module,
                                      uint64_t address)
{
    const struct variable_list *list = list_of(variables, module);
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct variable *found = low ? &list->items[low - 1] : NULL;
    return found && address - found->address < found->size ? found : NULL;
}

char *variable_name(const struct variable *variable, bool raw)
{
    if (raw)
        return xstrdup(variable->symbol);
    /* Without the linker's version, and the number that gcc gives a function's static variable.  */
    char *bare = xstrdup(variable->symbol);
    bare[1 + strcspn(bare + 1, "@")] = '\0';
    char *dot = strrchr(bare + 1, '.');
    if (dot && !dot[1 + strspn(dot + 1, "0123456789")])
        *dot = '\0';
    char *name = demangle(bare);
    if (!name)
        return bare;
    free(bare);
    return name;
}

void variables_fini(struct variables *variables)
{
    for (size_t i = 0; i < variables->list_count; i++)
        free(variables->lists[i].items);
    free(variables->lists);
    map_fini(&variables->list_index);
}
