#include "gmonfmt/symbols/symtab_build.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/symbols/plt.h"

#include <elf.h>
#include <string.h>

/* The bits of a symbol's merit.  Each outweighs all those before it together.  */
enum {
    MERIT_CURRENT = 1 << SYMTAB_PLAINNESS_BITS, /* not an old version kept for old binaries */
    MERIT_GLOBAL = MERIT_CURRENT << 1,
    MERIT_DIRECT = MERIT_GLOBAL << 1, /* an indirect function's name stands on its resolver */
    MERIT_FUNCTION = MERIT_DIRECT << 1,
    MERIT_SIZED = MERIT_FUNCTION << 1,
    MERIT_STUB = MERIT_SIZED << 1
};

enum {
    VERSION_HIDDEN = 0x8000,
    /* The names that make_names builds may take this many times the size of the files.  Sound files
       stay far below; in a damaged one, every symbol could share one huge name.  */
    MADE_NAMES_FACTOR = 2
};

static const char stub_suffix[] = "@plt";

struct builder {
    struct symtab *table;
    const struct elf_file *file; /* the one that has the symbols */
    struct elf_symbols symbols;
    struct cursor versions;  /* of the dynamic symbols */
    struct buffer indirects; /* struct symbol */
    uint32_t section_index;  /* the last one looked at */
    struct elf_section section;
    bool section_has_functions;
};

static bool open_symbols(struct builder *builder, const struct elf_file *file, uint32_t type)
{
    struct elf_section section;
    builder->file = file;
    builder->section_index = SHN_UNDEF;
    builder->section_has_functions = false;
    if (!file || !elf_section_of_type(file, type, &section) ||
        !elf_symbols_open(&builder->symbols, file, &section))
        return false;
    if (type == SHT_DYNSYM && elf_section_of_type(file, SHT_GNU_versym, &section))
        builder->versions = elf_cursor(file, section.data, section.size);
    return true;
}

/* Mapping symbols ($a, $d, $t, $x) and the assembler's own labels name nothing.  */
static bool is_named_code(const struct elf_symbol *entry)
{
    const char *name = entry->name;
    if (entry->type == STT_NOTYPE)
        return *name && *name != '$' && !(name[0] == '.' && name[1] == 'L');
    return (entry->type == STT_FUNC || entry->type == STT_GNU_IFUNC) && *name;
}

static bool enter_section(struct builder *builder, uint32_t index)
{
    if (index != builder->section_index) {
        builder->section_index = index;
        builder->section_has_functions = index != SHN_UNDEF && index < SHN_LORESERVE &&
                                         elf_section(builder->file, index, &builder->section) &&
                                         (builder->section.flags & SHF_EXECINSTR) &&
                                         !plt_is_section(&builder->section);
    }
    return builder->section_has_functions;
}

static bool is_old_version(const struct builder *builder, uint32_t index, const char *name)
{
    struct cursor versions = builder->versions;
    cursor_seek(&versions, UINT64_C(2) * index);
    const char *version = strchr(name, '@');
    return (version && version[1] != '@') || (cursor_u16(&versions) & VERSION_HIDDEN);
}

static void consider(struct builder *builder, const struct elf_symbol *entry, unsigned merit,
                     uint32_t file)
{
    uint64_t offset = entry->address - builder->section.address;
    /* In a stripped file, the next name may lie many functions away.  */
    if (offset >= builder->section.size ||
        (!entry->size && builder->table->source == SYMTAB_DYNAMIC))
        return;
    uint64_t room = builder->section.size - offset;
    struct symbol symbol = {
        .address = entry->address,
        .end = entry->address + (entry->size && entry->size < room ? entry->size : room),
        .name = entry->name,
        .file = entry->binding == STB_LOCAL && entry->visibility == STV_DEFAULT ? file : 0,
        .global = entry->binding != STB_LOCAL,
        .function = entry->type != STT_NOTYPE,
        .thumb = entry->thumb,
        .weak = entry->binding == STB_WEAK,
        .indirect = entry->type == STT_GNU_IFUNC,
        .obsolete = !(merit & MERIT_CURRENT),
    };
    merit |= symtab_plainness(entry->name) | (symbol.global ? MERIT_GLOBAL : 0) |
             (entry->type != STT_GNU_IFUNC ? MERIT_DIRECT : 0) |
             (symbol.function ? MERIT_FUNCTION : 0) | (entry->size ? MERIT_SIZED : 0);
    symbol.merit = (uint16_t)merit;
    if (symbol.end <= symbol.address)
        return;
    buffer_append(&builder->table->store, &symbol, sizeof symbol);
    if (entry->type == STT_GNU_IFUNC)
        buffer_append(&builder->indirects, &symbol, sizeof symbol);
}

static void collect(struct builder *builder, bool versioned)
{
    struct elf_symbol entry;
    uint32_t file = 0;
    for (uint32_t i = 1; elf_symbol(&builder->symbols, i, &entry); i++) {
        /* GNU ld lists the symbols that it made local under a file with no name.  */
        if (entry.type == STT_FILE)
            file = *entry.name ? i : 0;
        if (is_named_code(&entry) && enter_section(builder, entry.section))
            consider(builder, &entry,
                     versioned && is_old_version(builder, i, entry.name) ? 0 : MERIT_CURRENT, file);
    }
}

static size_t length_without_version(const char *name)
{
    const char *version = strchr(name, '@');
    return version ? (size_t)(version - name) : strlen(name);
}

bool symtab_prefers(const struct symbol *a, const struct symbol *b)
{
    if (a->merit != b->merit)
        return a->merit > b->merit;
    /* Nobody types a mangled name.  */
    if (a->name[0] == '_' && a->name[1] == 'Z')
        return false;
    size_t a_length = length_without_version(a->name), b_length = length_without_version(b->name);
    size_t least = a_length < b_length ? a_length : b_length;
    /* One may be the other with an affix, as cbrtf64 and PMPI_Wait are.  Otherwise the weak one is
       the rarer, as bcmp is beside memcmp.  */
    bool affixed = memcmp(a->name, b->name, least) == 0 ||
                   memcmp(a->name + a_length - least, b->name + b_length - least, least) == 0;
    if (!affixed && a->weak != b->weak)
        return b->weak;
    return a_length != b_length ? a_length < b_length : memcmp(a->name, b->name, least) < 0;
}

static const char *indirect_name(const struct buffer *indirects, uint64_t resolver)
{
    const struct symbol *symbols = (const struct symbol *)indirects->data;
    const struct symbol *best = NULL;
    size_t i = sort_rank(indirects, sizeof *symbols, resolver);
    for (; i > 0 && symbols[i - 1].address == resolver; i--)
        if (!best || !symtab_prefers(best, &symbols[i - 1]))
            best = &symbols[i - 1];
    return best ? best->name : "ifunc";
}

static bool add_stubs(struct builder *builder, const struct elf_file *elf)
{
    struct buffer found = {0};
    bool enough =
        sort_by_key(&builder->indirects, sizeof(struct symbol)) && plt_find_stubs(&found, elf);
    const struct plt_stub *stubs = (const struct plt_stub *)found.data;
    for (size_t i = 0; enough && i < found.size / sizeof *stubs; i++) {
        struct symbol symbol = {
            .address = stubs[i].address,
            .end = stubs[i].end,
            .name = *stubs[i].callee ? stubs[i].callee
                                     : indirect_name(&builder->indirects, stubs[i].resolver),
            .function = true,
            .plt = true,
            .merit = MERIT_STUB | MERIT_SIZED,
        };
        if (symbol.address < symbol.end)
            buffer_append(&builder->table->store, &symbol, sizeof symbol);
    }
    buffer_fini(&found);
    return enough;
}

/* Drop the labels inside functions, and end each symbol where the next begins, at the latest.  */
static void settle_bounds(struct symtab *table)
{
    uint64_t covered = 0; /* the end of the symbols that have a size */
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        struct symbol symbol = table->symbols[i];
        if (symbol.address < covered) {
            if (!symbol.function)
                continue;
            /* A second entry point runs on into the rest of its function.  */
            if (!(symbol.merit & MERIT_SIZED))
                symbol.end = covered;
        }
        if ((symbol.merit & MERIT_SIZED) && symbol.end > covered)
            covered = symbol.end;
        if (kept && table->symbols[kept - 1].end > symbol.address)
            table->symbols[kept - 1].end = symbol.address;
        table->symbols[kept++] = symbol;
    }
    table->count = kept;
}

/* Among names of equal merit, symtab_choose kept the first.  Keep the likeliest instead.  */
static void settle_ties(struct symtab *table)
{
    struct symbol *aliases = (struct symbol *)table->aliases.data, *kept = table->symbols;
    for (size_t i = 0; i < table->aliases.size / sizeof *aliases; i++) {
        while (kept->address != aliases[i].address)
            kept++;
        if (symtab_prefers(&aliases[i], kept)) {
            struct symbol loser = *kept;
            *kept = aliases[i];
            aliases[i] = loser;
        }
    }
}

/* Give stubs their suffix, and take the version off names such as memcpy@GLIBC_2.2.5.  */
static bool make_names(struct symtab *table, bool versioned, size_t limit)
{
    struct buffer *names = &table->made_names;
    for (size_t i = 0; i < table->count; i++) {
        struct symbol *symbol = &table->symbols[i];
        const char *version = versioned ? strchr(symbol->name + 1, '@') : NULL;
        if (!version && !symbol->plt)
            continue;
        size_t length = version ? (size_t)(version - symbol->name) : strlen(symbol->name);
        buffer_append(names, symbol->name, names->size < limit ? length : 1);
        if (symbol->plt)
            buffer_append(names, stub_suffix, strlen(stub_suffix));
        buffer_extend(names, 1);
        symbol->name = NULL;
    }
    if (names->failed)
        return false;
    /* Point at the names only now, since the buffer may have moved as it grew.  */
    const char *name = (const char *)names->data;
    for (size_t i = 0; name && i < table->count; i++) {
        if (!table->symbols[i].name) {
            table->symbols[i].name = name;
            name += strlen(name) + 1;
        }
    }
    return true;
}

static bool build(struct symtab *table, const struct elf_file *elf, const struct elf_file *debug,
                  bool adds_dynamic)
{
    *table = (struct symtab){0};
    struct builder builder = {.table = table};
    if (open_symbols(&builder, debug, SHT_SYMTAB) || open_symbols(&builder, elf, SHT_SYMTAB))
        table->source = SYMTAB_FULL;
    else if (open_symbols(&builder, elf, SHT_DYNSYM))
        table->source = SYMTAB_DYNAMIC;

    struct elf_section definitions;
    bool versioned = elf_section_of_type(elf, SHT_GNU_verdef, &definitions);
    collect(&builder, versioned);
    if (adds_dynamic && builder.file == debug && open_symbols(&builder, elf, SHT_DYNSYM))
        collect(&builder, versioned);
    bool enough = add_stubs(&builder, elf) && symtab_choose(table, &table->aliases);
    buffer_fini(&builder.indirects);
    if (enough) {
        settle_ties(table);
        settle_bounds(table);
        enough = make_names(table, versioned, MADE_NAMES_FACTOR * elf->size);
    }
    if (!enough)
        symtab_fini(table);
    return enough;
}

bool symtab_init(struct symtab *table, const struct elf_file *elf, const struct elf_file *debug)
{
    return build(table, elf, debug, false);
}

bool symtab_init_joined(struct symtab *table, const struct elf_file *elf,
                        const struct elf_file *rest)
{
    return build(table, elf, rest, true);
}
