#include "gmonfmt/symbols/symtab_build.h"

#include <elf.h>
#include <string.h>

enum {
    MERIT_FUNCTION = 1 << SYMTAB_PLAINNESS_BITS,
    MERIT_GLOBAL = MERIT_FUNCTION << 1
};

enum verdict {
    NAME_REFUSED,
    NAME_PLAIN,
    NAME_NUMBERED /* it ends in suffixes that pass */
};

/* The stretch of the string table that survives_overrun last read, and whether all its names
   passed.  Without this cache, a long row of numbered names would cost quadratic time.  */
struct overrun {
    const char *first, *last;
    bool passes;
};

static size_t prefix_length(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 ? length : 0;
}

static enum verdict judge(const char *name)
{
    while (*name && *name != '.' && *name != '$')
        name++;
    if (*name != '.')
        return *name ? NAME_REFUSED : NAME_PLAIN;
    while (*name == '.') {
        size_t word = prefix_length(name, ".clone.") + prefix_length(name, ".constprop.");
        name += word && name[word] ? word : 1;
        if (*name == '.')
            return NAME_REFUSED;
        while (*name >= '0' && *name <= '9')
            name++;
    }
    return *name ? NAME_REFUSED : NAME_NUMBERED;
}

/* Whether GNU gprof takes a local symbol of this name.  */
static bool takes_name(const char *name)
{
    if (name[0] == '_' &&
        (prefix_length(name, "__gnu_compiled") || prefix_length(name, "___gnu_compiled")))
        return false;
    return *name && judge(name) != NAME_REFUSED;
}

/* After a numbered name, GNU gprof judges the next string as if it were more of the same name.  */
static bool survives_overrun(struct overrun *known, const struct elf_symbols *symbols,
                             const char *name)
{
    if (known->first && name >= known->first && name < known->last)
        return known->passes;
    const char *next = name;
    enum verdict verdict = judge(name);
    if (verdict == NAME_PLAIN)
        return true;
    while (verdict == NAME_NUMBERED) {
        next += strlen(next) + 1;
        verdict = next < symbols->names + symbols->names_size ? judge(next) : NAME_PLAIN;
    }
    *known = (struct overrun){name, next, verdict == NAME_PLAIN};
    return known->passes;
}

/* Whether nm gives SYMBOL the class t, T or W.  */
static bool is_text(const struct elf_file *elf, const struct elf_symbol *symbol)
{
    if (symbol->section == SHN_UNDEF || symbol->section == SHN_COMMON ||
        symbol->type == STT_SECTION || symbol->type == STT_FILE || symbol->type == STT_GNU_IFUNC)
        return false;
    if (symbol->binding == STB_WEAK)
        return symbol->type != STT_OBJECT && symbol->type != STT_COMMON;
    struct elf_section section;
    return (symbol->binding == STB_LOCAL || symbol->binding == STB_GLOBAL) &&
           symbol->section < SHN_LORESERVE && elf_section(elf, symbol->section, &section) &&
           (section.flags & SHF_EXECINSTR);
}

static void collect(struct symtab *table, const struct elf_file *elf,
                    const struct elf_symbols *symbols, unsigned flags)
{
    struct overrun overrun = {0};
    struct elf_symbol entry;
    uint32_t file = 0;
    for (uint32_t i = 1; elf_symbol(symbols, i, &entry); i++) {
        if (entry.type == STT_FILE)
            file = i;
        if (!is_text(elf, &entry))
            continue;
        struct symbol symbol = {.address = entry.address,
                                .name = entry.name,
                                .global = entry.binding != STB_LOCAL,
                                .function = entry.type == STT_FUNC};
        if (!symbol.global) {
            if ((flags & SYMTAB_GNU_NO_STATIC) || !takes_name(entry.name) ||
                ((flags & SYMTAB_GNU_NO_LABELS) && !symbol.function))
                continue;
            symbol.file = file;
            symbol.unreliable = !survives_overrun(&overrun, symbols, entry.name);
            if (symbol.unreliable && (flags & SYMTAB_GNU_NO_UNRELIABLE))
                continue;
        }
        symbol.merit = (uint16_t)(symbol.global * MERIT_GLOBAL + symbol.function * MERIT_FUNCTION) |
                       (uint16_t)symtab_plainness(entry.name);
        buffer_append(&table->store, &symbol, sizeof symbol);
    }
}

bool symtab_init_gnu(struct symtab *table, const struct elf_file *elf, unsigned flags)
{
    *table = (struct symtab){0};
    struct elf_section section;
    struct elf_symbols symbols;
    if (!elf_section_of_type(elf, SHT_SYMTAB, &section) ||
        !elf_symbols_open(&symbols, elf, &section))
        return true;
    table->source = SYMTAB_FULL;
    collect(table, elf, &symbols, flags);
    if (!symtab_choose(table, NULL)) {
        symtab_fini(table);
        return false;
    }
    uint64_t end = elf_section_named(elf, ".text", &section) ? section.address + section.size : 0;
    for (size_t i = table->count; i-- > 0;) {
        table->symbols[i].end = end;
        end = table->symbols[i].address;
    }
    return true;
}
