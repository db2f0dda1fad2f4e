#include "gmonfmt/symbols/plt.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/symbols/machine.h"

#include <elf.h>
#include <string.h>

enum {
    STUB_ALIGNMENT = 4,
    /* The most PLT sections to read.  A linker makes only a few, but a damaged file could list the
       same bytes any number of times.  */
    MAX_SECTIONS = 8
};

/* Code that stands before a section's first stub serves lazy binding.  */
static const char lazy_binder[] = "_dl_runtime_resolve";

/* An indirect jump through a slot.  It is a stub if a relocation fills that slot.  */
struct jump {
    uint64_t slot;
    size_t stub; /* an index */
};

bool plt_is_section(const struct elf_section *section)
{
    return (section->flags & SHF_EXECINSTR) &&
           (strcmp(section->name, ".plt") == 0 || strcmp(section->name, ".iplt") == 0 ||
            strncmp(section->name, ".plt.", strlen(".plt.")) == 0);
}

static void decode_section(struct buffer *stubs, struct buffer *jumps, const struct elf_file *elf,
                           const struct elf_section *section)
{
    struct machine_code code = {elf, machine_got(elf), section->address, section->data,
                                (size_t)section->size};
    for (size_t offset = 0; offset < code.size;) {
        struct jump jump = {.stub = stubs->size / sizeof(struct plt_stub)};
        size_t size = machine_stub(&code, offset, &jump.slot);
        if (size)
            buffer_append(jumps, &jump, sizeof jump);
        if (size || offset == 0) {
            struct plt_stub stub = {code.address + offset, code.address + code.size,
                                    offset ? NULL : lazy_binder, 0};
            buffer_append(stubs, &stub, sizeof stub);
        }
        offset += size ? size + -size % STUB_ALIGNMENT : STUB_ALIGNMENT;
    }
}

/* Without an addend in the relocation, the slot itself holds it.  */
static uint64_t slot_contents(const struct elf_file *elf, uint64_t slot)
{
    const uint8_t *bytes = elf_bytes_at(elf, slot, elf->pointer_size);
    struct cursor cursor = elf_cursor(elf, bytes, elf->pointer_size);
    return cursor_addr(&cursor);
}

/* The entries of one section of relocations.  */
struct relocations {
    const struct elf_file *elf;
    bool has_addends;
    struct cursor entries;
    struct elf_symbols symbols;
};

struct relocation {
    uint64_t slot, addend;
    uint32_t symbol;
};

/* False if SECTION holds none that the dynamic linker applies.  */
static bool open_relocations(struct relocations *list, const struct elf_file *elf,
                             const struct elf_section *section)
{
    if (!(section->flags & SHF_ALLOC) || (section->type != SHT_RELA && section->type != SHT_REL))
        return false;
    *list = (struct relocations){.elf = elf,
                                 .has_addends = section->type == SHT_RELA,
                                 .entries = elf_cursor(elf, section->data, section->size)};
    struct elf_section table;
    if (elf_section(elf, section->link, &table))
        elf_symbols_open(&list->symbols, elf, &table);
    return true;
}

static bool next_relocation(struct relocations *list, struct relocation *relocation)
{
    struct cursor *entries = &list->entries;
    relocation->slot = cursor_addr(entries);
    relocation->symbol =
        (uint32_t)(cursor_addr(entries) >> (list->elf->pointer_size == 8 ? 32 : 8));
    relocation->addend = list->has_addends ? cursor_addr(entries) : 0;
    return !entries->failed;
}

static const char *name_of(const struct relocations *list, const struct relocation *relocation)
{
    struct elf_symbol symbol;
    return elf_symbol(&list->symbols, relocation->symbol, &symbol) ? symbol.name : "";
}

static void name_stubs(struct plt_stub *stubs, const struct buffer *sorted_jumps,
                       struct relocations *list)
{
    const struct jump *jumps = (const struct jump *)sorted_jumps->data;
    for (struct relocation relocation; next_relocation(list, &relocation);) {
        uint64_t slot = relocation.slot;
        size_t rank = slot < jumps->slot ? 0 : sort_rank(sorted_jumps, sizeof *jumps, slot);
        if (!rank || jumps[rank - 1].slot != slot)
            continue;
        struct plt_stub *stub = &stubs[jumps[rank - 1].stub];
        stub->callee = name_of(list, &relocation);
        if (!*stub->callee)
            stub->resolver = list->has_addends ? relocation.addend : slot_contents(list->elf, slot);
        if (list->elf->machine == EM_ARM)
            stub->resolver &= ~UINT64_C(1);
    }
}

/* Drop the jumps that were no stubs, and let each stub end where the next begins.  */
static void tidy(struct buffer *buffer)
{
    struct plt_stub *stubs = (struct plt_stub *)buffer->data;
    size_t kept = 0;
    for (size_t i = 0; i < buffer->size / sizeof *stubs; i++) {
        if (!stubs[i].callee)
            continue;
        if (kept && stubs[kept - 1].end == stubs[i].end)
            stubs[kept - 1].end = stubs[i].address;
        stubs[kept++] = stubs[i];
    }
    buffer_truncate(buffer, kept * sizeof *stubs);
}

bool plt_find_stubs(struct buffer *stubs, const struct elf_file *elf)
{
    struct buffer jumps = {0};
    struct elf_section section;
    for (uint32_t i = 1, seen = 0; seen < MAX_SECTIONS && elf_section(elf, i, &section); i++) {
        if (section.data && plt_is_section(&section)) {
            decode_section(stubs, &jumps, elf, &section);
            seen++;
        }
    }
    bool enough = !stubs->failed && sort_by_key(&jumps, sizeof(struct jump));
    for (uint32_t i = 1, seen = 0; seen < MAX_SECTIONS && elf_section(elf, i, &section); i++) {
        struct relocations list;
        if (enough && jumps.size && open_relocations(&list, elf, &section)) {
            name_stubs((struct plt_stub *)stubs->data, &jumps, &list);
            seen++;
        }
    }
    buffer_fini(&jumps);
    if (enough)
        tidy(stubs);
    return enough;
}

/* Relocations also fill variables, which the program may then change.  */
void plt_find_imports(struct buffer *imports, const struct elf_file *elf)
{
    struct elf_section got, plt_got, section;
    if (!elf_section_named(elf, ".got", &got))
        got.address = got.size = 0;
    if (!elf_section_named(elf, ".got.plt", &plt_got))
        plt_got.address = plt_got.size = 0;
    for (uint32_t i = 1, seen = 0; seen < MAX_SECTIONS && elf_section(elf, i, &section); i++) {
        struct relocations list;
        if (!open_relocations(&list, elf, &section))
            continue;
        seen++;
        for (struct relocation relocation; next_relocation(&list, &relocation);) {
            uint64_t slot = relocation.slot;
            if (slot - got.address < got.size || slot - plt_got.address < plt_got.size)
                buffer_append(imports, &(struct plt_import){slot, name_of(&list, &relocation)},
                              sizeof(struct plt_import));
        }
    }
}
