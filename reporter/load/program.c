#include "reporter/load/program.h"

#include "reporter/load/pointers.h"

#include <elf.h>
#include <string.h>

enum {
    /* In .gnu.version: a version that is kept only for old programs.  */
    VERSION_HIDDEN = 0x8000
};

static const struct elf_file *file_at(void *run, place_t place)
{
    const struct elf_file *elf = &run_module(run, place)->file.elf;
    return elf->data ? elf : NULL;
}

static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = (hash + (uint8_t)*name) * UINT64_C(0x100000001b3);
    return hash;
}

static void index_names(struct map *index, const struct elf_file *elf,
                        const struct elf_symbols *symbols, uint32_t type)
{
    struct elf_section section;
    struct cursor versions = {0};
    if (type == SHT_DYNSYM && elf_section_of_type(elf, SHT_GNU_versym, &section))
        versions = elf_cursor(elf, section.data, section.size);
    *map_at(index, 0, type) = 1;
    struct elf_symbol symbol;
    for (uint32_t i = 0; elf_symbol(symbols, i, &symbol); i++) {
        bool hidden = cursor_u16(&versions) & VERSION_HIDDEN;
        if (i && !hidden && symbol.section != SHN_UNDEF && symbol.binding != STB_LOCAL &&
            (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC))
            *map_at(index, hash_of(symbol.name), type) = i;
    }
}

/* Look for the global function NAME in MODULE's table of this TYPE.  */
static bool defines(struct module *module, uint32_t type, const char *name,
                    struct elf_symbol *symbol)
{
    const struct elf_file *elf = &module->file.elf;
    struct elf_section section;
    struct elf_symbols symbols;
    if (!elf->data || !elf_section_of_type(elf, type, &section) ||
        !elf_symbols_open(&symbols, elf, &section))
        return false;
    if (!map_get(&module->globals, 0, type))
        index_names(&module->globals, elf, &symbols, type);
    uint32_t index = map_get(&module->globals, hash_of(name), type);
    return index && elf_symbol(&symbols, index, symbol) && strcmp(symbol->name, name) == 0;
}

/* Which of several definitions was bound depends on how the libraries were loaded.  */
static place_t import(void *context, const char *name)
{
    struct run *run = context;
    struct modules *modules = &run->loader->modules;
    place_t found = PLACE_UNREAD;
    for (uint32_t number = PLACE_EXECUTABLE; number <= run->last_object; number++) {
        struct module *module = modules->items[map_get(&run->objects, number, 0)];
        struct elf_symbol symbol;
        if (!module_has_file(modules, module) || !defines(module, SHT_DYNSYM, name, &symbol))
            continue;
        if (found != PLACE_UNREAD || symbol.type == STT_GNU_IFUNC)
            return 0;
        found = place_make(number, symbol.address);
    }
    return found;
}

static place_t find_global(struct run *run, place_t near, const char *name)
{
    struct elf_symbol symbol;
    if (defines(run_module(run, near), SHT_SYMTAB, name, &symbol))
        return symbol.type == STT_FUNC ? place_make(place_object(near), symbol.address) : 0;
    place_t place = import(run, name);
    return place == PLACE_UNREAD ? 0 : place;
}

static bool explain(void *run, place_t place, const struct branch *branch, place_t *callee)
{
    const struct module *module = run_module(run, place);
    struct dwarf_call call =
        dwarf_call_at(module->lines_only ? NULL : module->dwarf, branch->address, branch->end);
    if (call.callee_address)
        *callee = place_make(place_object(place), call.callee_address);
    else if (call.callee_name)
        *callee = find_global(run, place, call.callee_name);
    if (branch->way == BRANCH_BY_SUM)
        return call.is_listed;
    /* What remains is a switch or a computed goto.  But clang omits some calls through memory.  */
    return call.is_listed || !call.lists_all_tails || branch->kind != BRANCH_JUMP ||
           branch->way != BRANCH_BY_REGISTER;
}

static const struct symtab *region_table(void *context, place_t caller, place_t callee)
{
    static const char *const libraries[] = {"libgomp", "libomp", "libiomp"};
    struct run *run = context;
    const char *name = run->loader->profile->objects[run_module(run, caller)->object].name;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strncmp(name, libraries[i], strlen(libraries[i])) == 0 &&
            place_object(caller) != place_object(callee))
            return &run_module(run, callee)->symtab;
    return NULL;
}

static bool has_pointer(void *run, place_t function)
{
    return pointers_lead_to(run_module(run, function), place_address(function));
}

struct program program_of(struct run *run)
{
    return (struct program){run, run_symbol, file_at, import, explain, region_table, has_pointer};
}
