#include "reporter/load/naming.h"

#include "gmonfmt/symbols/fragment.h"
#include "gmonfmt/symbols/machine.h"
#include "reporter/options/options.h"
#include "reporter/util/demangle.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MERGED_NAMES = 3,
    MOST_DISPATCHERS = 8 /* for one function */
};

/* A module's LANGUAGE.  */
enum {
    LANGUAGE_UNKNOWN,
    LANGUAGE_ADA,
    LANGUAGE_OTHER
};

/* A module's DISPATCHERS have the key (address, N) for the Nth resolver that takes that address,
   and for a value 1 + the index of the resolver's symbol.  This key says that they are listed.  */
#define KEY_LISTED UINT64_MAX

/* Whether a symbol in ELF's table of this TYPE, defined or not, is NAME or, with IS_PREFIX, begins
   with it.  */
static bool mentions(const struct elf_file *elf, uint32_t type, const char *name, bool is_prefix)
{
    struct elf_section section;
    struct elf_symbols symbols;
    struct elf_symbol symbol;
    if (!elf_section_of_type(elf, type, &section) || !elf_symbols_open(&symbols, elf, &section))
        return false;
    size_t length = strlen(name) + !is_prefix;
    for (uint32_t i = 1; elf_symbol(&symbols, i, &symbol); i++)
        if (strncmp(symbol.name, name, length) == 0)
            return true;
    return false;
}

static bool has_ada(struct module *module)
{
    if (module->language == LANGUAGE_UNKNOWN) {
        bool uses_gnat = mentions(&module->file.elf, SHT_DYNSYM, "__gnat_", true) ||
                         mentions(&module->file.elf, SHT_SYMTAB, "__gnat_", true) ||
                         mentions(&module->debug.elf, SHT_SYMTAB, "__gnat_", true);
        module->language = uses_gnat ? LANGUAGE_ADA : LANGUAGE_OTHER;
    }
    return module->language == LANGUAGE_ADA;
}

/* Takes TEXT over.  */
static const char *keep(struct modules *modules, char *text)
{
    return string_set_take(&modules->profile->strings, text);
}

const char *naming_demangle(struct modules *modules, uint32_t object, const char *symbol)
{
    const struct options *options = modules->profile->options;
    if (options->no_demangle || options->traditional)
        return symbol;
    char *name =
        demangle_any(symbol, demangle_may_be_ada(symbol) && has_ada(modules->items[object]));
    return name ? keep(modules, name) : symbol;
}

struct resolver_scan {
    struct module *module;
    const struct symbol *resolver;
};

static void note_choice(void *context, uint64_t address)
{
    const struct resolver_scan *scan = context;
    struct module *module = scan->module;
    const struct symbol *chosen = symtab_find(&module->symtab, address);
    if (!chosen || chosen->address != address || chosen == scan->resolver || chosen->plt)
        return;
    uint32_t number = (uint32_t)(scan->resolver - module->symtab.symbols) + 1;
    for (int n = 0; n < MOST_DISPATCHERS; n++) {
        uint32_t *slot = map_at(&module->dispatchers, address, (uint64_t)n);
        if (!*slot || *slot == number) {
            *slot = number;
            return;
        }
    }
}

/* A resolver takes the address of each function that it may choose.  */
static void scan_resolvers(struct module *module, const struct symbol *symbols, size_t count)
{
    const struct elf_file *elf = &module->file.elf;
    struct resolver_scan scan = {module, NULL};
    struct machine_search search = {0, UINT64_MAX, note_choice, &scan};
    struct machine_code code = {.elf = elf, .got = machine_got(elf)};
    for (size_t i = 0; i < count; i++) {
        const struct symbol *resolver =
            symbols[i].indirect ? symtab_find(&module->symtab, symbols[i].address) : NULL;
        if (!resolver || resolver == scan.resolver || resolver->address != symbols[i].address)
            continue;
        scan.resolver = resolver;
        code.address = resolver->address;
        code.size = (size_t)(resolver->end - resolver->address);
        code.bytes = elf_bytes_at(elf, code.address, code.size);
        if (code.bytes)
            machine_pointers(&code, &search);
    }
}

/* The resolver of the Nth indirect function that may choose SYMBOL, or NULL.  */
static const struct symbol *dispatcher(struct module *module, const struct symbol *symbol, size_t n)
{
    if (!module->dispatchers.count) {
        *map_at(&module->dispatchers, KEY_LISTED, KEY_LISTED) = 1;
        size_t count;
        const struct symbol *aliases = symtab_aliases(&module->symtab, NULL, &count);
        scan_resolvers(module, module->symtab.symbols, module->symtab.count);
        scan_resolvers(module, aliases, count);
    }
    uint32_t number = map_get(&module->dispatchers, symbol->address, n);
    return number ? &module->symtab.symbols[number - 1] : NULL;
}

/* The names of one function, while they are gathered.  All are the profile's strings.  */
struct names {
    struct modules *modules;
    struct module *module;
    struct function *function;
    size_t alias_count;
    struct map seen;
    const char **merged; /* the distinct functions that the source had */
    size_t merged_count;
};

static const char *unversioned(struct names *names, const struct symbol *symbol)
{
    return keep(names->modules, xformat("%.*s", (int)strcspn(symbol->name, "@"), symbol->name));
}

static const char *demangled(struct names *names, const char *symbol)
{
    return naming_demangle(names->modules, names->module->object, symbol);
}

static void add_alias(struct names *names, const char *name)
{
    if (name != names->function->symbol && (*map_at(&names->seen, (uintptr_t)name, 0))++ == 0)
        *APPEND(names->function->aliases, names->alias_count) = name;
}

static void add_merged(struct names *names, const char *name)
{
    if ((*map_at(&names->seen, (uintptr_t)name, 1))++ == 0)
        *APPEND(names->merged, names->merged_count) = name;
}

static bool is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R' || name[1] == 'D');
}

/* Whether C reserves NAME for the system.  gfortran's names for modules only look like that.  */
static bool is_reserved(const char *name)
{
    return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1])) &&
           !is_mangled(name) && !strstr(name, "_MOD_");
}

/* Symbols do not say whether a second name was the programmer's alias, or a function of its own
   whose code came out the same.  Take ALIAS for a function unless it has the marks of a library's
   alias.  */
static bool is_own_function(const struct symbol *alias)
{
    if (!alias->function || alias->indirect || alias->obsolete || is_reserved(alias->name) ||
        (alias->weak && !is_mangled(alias->name)))
        return false;
    /* libgomp's internal name for f is gomp_ialias_f.  */
    return !strstr(alias->name, "_ialias_");
}

/* f and f.localalias are one function, and so are the two symbols of a constructor, even with
   --no-demangle.  */
static void add_own_function(struct names *names, const char *symbol, const char *name)
{
    size_t length;
    fragment_classify(symbol, &length);
    char *stem = xformat("%.*s", (int)(length ? length : strlen(symbol)), symbol);
    char *plain = name != symbol && !symbol[length] ? xstrdup(name) : demangle(stem);
    const char *key = keep(names->modules, plain ? plain : xstrdup(stem));
    free(stem);
    if ((*map_at(&names->seen, (uintptr_t)key, 2))++ == 0)
        add_merged(names, name);
}

/* A library with versioned symbols keeps names such as glob64 for the sake of its interface.  */
static bool is_variant(const struct names *names, const char *alias)
{
    const char *symbol = names->function->symbol;
    struct elf_section section;
    return !is_mangled(symbol) && strstr(alias, symbol) &&
           elf_section_of_type(&names->module->file.elf, SHT_GNU_verdef, &section);
}

static void gather_aliases(struct names *names, const struct symbol *symbol)
{
    size_t count;
    const struct symbol *aliases = symtab_aliases(&names->module->symtab, symbol, &count);
    bool may_be_merged = count && is_own_function(symbol);
    if (may_be_merged)
        add_own_function(names, names->function->symbol, names->function->name);
    for (size_t i = 0; i < count; i++) {
        /* An indirect function's name belongs to the code that this resolver chooses.  */
        if (aliases[i].indirect && !symbol->indirect)
            continue;
        const char *alias = unversioned(names, &aliases[i]), *name = demangled(names, alias);
        add_alias(names, alias);
        if (name != names->function->name)
            add_alias(names, name);
        if (may_be_merged && is_own_function(&aliases[i]) && !is_variant(names, alias))
            add_own_function(names, alias, name);
    }
}

/* Add the names of the indirect function whose resolver is RESOLVER, and return the likeliest.  */
static const struct symbol *gather_indirect(struct names *names, const struct symbol *resolver)
{
    size_t count;
    const struct symbol *aliases = symtab_aliases(&names->module->symtab, resolver, &count);
    const struct symbol *best = NULL;
    for (size_t i = 0; i <= count; i++) {
        const struct symbol *it = i < count ? &aliases[i] : resolver;
        if (!it->indirect)
            continue;
        const char *alias = unversioned(names, it);
        add_alias(names, alias);
        add_alias(names, demangled(names, alias));
        if (!best || symtab_prefers(it, best))
            best = it;
    }
    return best;
}

/* glibc's memcpy and memmove choose the same code.  It is named after whichever the executable
   calls, or else after the first in the alphabet.  */
static void gather_dispatchers(struct names *names, const struct symbol *symbol)
{
    const struct elf_file *executable = &names->modules->items[OBJECT_EXECUTABLE]->file.elf;
    /* glibc's first memcpy is an obsolete name for one choice of the present one.  */
    bool lacks_name = symbol->nameless || symbol->obsolete || is_reserved(symbol->name);
    const struct symbol *best = NULL, *resolver;
    for (size_t n = 0; (resolver = dispatcher(names->module, symbol, n)); n++) {
        const struct symbol *indirect = gather_indirect(names, resolver);
        if (!lacks_name || !indirect || (is_reserved(indirect->name) && !symbol->nameless))
            continue;
        const char *name = unversioned(names, indirect);
        if (mentions(executable, SHT_DYNSYM, name, false))
            add_merged(names, demangled(names, name));
        if (!best || is_reserved(best->name) > is_reserved(name) ||
            (is_reserved(best->name) == is_reserved(name) && strcmp(name, best->name) < 0))
            best = indirect;
    }
    if (!best)
        return;
    struct function *function = names->function;
    function->name =
        names->merged_count ? *names->merged : demangled(names, unversioned(names, best));
    if (symbol->nameless)
        function->symbol = names->merged_count ? *names->merged : unversioned(names, best);
    function->is_unnamed = false;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void name_merged(struct names *names)
{
    add_alias(names, names->function->name);
    array_sort(names->merged, names->merged_count, sizeof *names->merged, by_text);
    char *text = xstrdup(*names->merged);
    for (size_t i = 1; i < names->merged_count && i < MOST_MERGED_NAMES; i++) {
        bool is_cut = i + 1 == MOST_MERGED_NAMES && names->merged_count > MOST_MERGED_NAMES;
        char *longer = is_cut ? xformat("%s | %zu others", text, names->merged_count - i)
                              : xformat("%s | %s", text, names->merged[i]);
        free(text);
        text = longer;
    }
    names->function->name = keep(names->modules, xformat("%s (merged)", text));
    names->function->is_merged = true;
    free(text);
}

/* Leave out the function's own name and symbol, and end the list.  */
static void seal_aliases(struct names *names)
{
    struct function *function = names->function;
    size_t kept = 0;
    for (size_t i = 0; i < names->alias_count; i++)
        if (function->aliases[i] != function->name && function->aliases[i] != function->symbol)
            function->aliases[kept++] = function->aliases[i];
    if (function->aliases) {
        APPEND(function->aliases, names->alias_count);
        function->aliases[kept] = NULL;
    }
}

struct function naming_function(struct modules *modules, struct module *module,
                                const struct symbol *symbol)
{
    struct profile *profile = modules->profile;
    struct function function = {.address = symbol->address,
                                .object = module->object,
                                .is_local = !symbol->global && !symbol->nameless,
                                .is_unnamed = symbol->nameless};
    if (symbol->nameless)
        function.symbol = keep(modules, xformat("<%s+%#llx>", profile->objects[module->object].name,
                                                (unsigned long long)symbol->address));
    else
        function.symbol = string_set_keep(&profile->strings, symbol->name);
    function.name = naming_demangle(modules, module->object, function.symbol);
    if (symbol->plt)
        return function;

    struct names names = {.modules = modules, .module = module, .function = &function};
    gather_aliases(&names, symbol);
    gather_dispatchers(&names, symbol);
    if (names.merged_count > 1)
        name_merged(&names);
    seal_aliases(&names);
    free(names.merged);
    map_fini(&names.seen);
    return function;
}
