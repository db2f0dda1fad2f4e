#include "reporter/load/pointers.h"

#include "gmonfmt/symbols/machine.h"

#include <elf.h>

/* The second half of a key of a module's POINTERS.  */
enum {
    KEY_FUNCTION,
    KEY_LISTED
};

static void note_pointer(void *context, uint64_t address)
{
    struct module *module = context;
    const struct symbol *symbol = symtab_find(&module->symtab, address);
    if (symbol && symbol->address == address)
        *map_at(&module->pointers, address, KEY_FUNCTION) = 1;
}

/* A relocation's addend and a dynamic symbol's value are aligned words, like any pointer.  */
static bool holds_pointers(const struct elf_file *elf, const struct elf_section *section)
{
    /* What is read-only cannot be relocated.  */
    if (section->type == SHT_PROGBITS)
        return elf->type == ET_EXEC || (section->flags & SHF_WRITE);
    return section->type == SHT_RELA || section->type == SHT_DYNSYM ||
           section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY;
}

static void search_data(const struct elf_file *elf, const struct elf_section *section,
                        const struct machine_search *search)
{
    uint64_t thumb_bit = elf->machine == EM_ARM;
    struct cursor words = elf_cursor(elf, section->data, section->size);
    cursor_bytes(&words, -section->address % elf->pointer_size);
    while (cursor_left(&words) >= elf->pointer_size) {
        uint64_t address = cursor_addr(&words) & ~thumb_bit;
        if (address >= search->low && address <= search->high)
            search->found(search->context, address);
    }
}

static void list_pointers(struct module *module)
{
    const struct symtab *table = &module->symtab;
    const struct elf_file *elf = &module->file.elf;
    struct machine_search search = {table->symbols[0].address,
                                    table->symbols[table->count - 1].address, note_pointer, module};
    struct elf_section section;
    for (uint32_t i = 1; elf_section(elf, i, &section); i++)
        if ((section.flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            holds_pointers(elf, &section))
            search_data(elf, &section, &search);
    struct machine_code code = {.elf = elf, .got = machine_got(elf)};
    for (const struct symbol *it = table->symbols; it < table->symbols + table->count; it++) {
        code.address = it->address;
        code.bytes = elf_bytes_at(elf, it->address, it->end - it->address);
        code.size = (size_t)(it->end - it->address);
        bool is_runtime = it->address >= module->runtime_start && it->address < module->runtime_end;
        if (code.bytes && !is_runtime)
            machine_pointers(&code, &search);
    }
}

bool pointers_lead_to(struct module *module, uint64_t address)
{
    if (!module->symtab.count || !module->file.elf.section_count)
        return true;
    if (!map_get(&module->pointers, 0, KEY_LISTED)) {
        *map_at(&module->pointers, 0, KEY_LISTED) = 1;
        list_pointers(module);
    }
    return map_get(&module->pointers, address, KEY_FUNCTION);
}
