#include "gmonfmt/symbols/fragment_name.h"

#include "gmonfmt/base/sort.h"

#include <string.h>

enum {
    /* Compilers stack a handful of suffixes and nest regions a few deep.  */
    MAX_GENERATIONS = 32
};

static const struct suffix {
    const char *word; /* a final '*' stands for anything */
    uint8_t kind;
    bool renames; /* it sets a static function apart from others that have the same name */
} suffixes[] = {
    {"cold", FRAGMENT_COLD, false},
    /* The blocks that clang's -fbasic-block-sections sets apart.  */
    {"__part", FRAGMENT_COLD, false},
    {"eh", FRAGMENT_COLD, false},
    {"part", FRAGMENT_PART, false},
    {"isra", FRAGMENT_CLONE, false},
    {"constprop", FRAGMENT_CLONE, false},
    {"clone", FRAGMENT_CLONE, false},
    {"localalias", FRAGMENT_CLONE, false},
    {"specialized", FRAGMENT_CLONE, false},
    {"argprom", FRAGMENT_CLONE, false},
    {"argelim", FRAGMENT_CLONE, false},
    {"simdclone", FRAGMENT_CLONE, false},
    {"lto_priv", FRAGMENT_CLONE, true},
    {"llvm", FRAGMENT_CLONE, true},
    {"__uniq", FRAGMENT_CLONE, true},
    {"_omp_*", FRAGMENT_REGION, false},
    {"_loopfn", FRAGMENT_REGION, false},
    {"omp_*", FRAGMENT_REGION, false},
    {".omp_par", FRAGMENT_REGION, false}, /* flang's f..omp_par */
    {"omp", FRAGMENT_REGION, false},
    {"red_init", FRAGMENT_REGION, false},
    {"red_comb", FRAGMENT_REGION, false},
    {"red_fini", FRAGMENT_REGION, false},
    /* The versions that target_clones makes.  */
    {"default", FRAGMENT_CLONE, false},
    {"arch_*", FRAGMENT_CLONE, false},
    {"avx*", FRAGMENT_CLONE, false},
    {"sse*", FRAGMENT_CLONE, false},
    {"ssse3", FRAGMENT_CLONE, false},
    {"fma", FRAGMENT_CLONE, false},
    {"popcnt", FRAGMENT_CLONE, false},
    {"fma4", FRAGMENT_CLONE, false},
    {"bmi", FRAGMENT_CLONE, false},
    {"bmi2", FRAGMENT_CLONE, false},
    {"aes", FRAGMENT_CLONE, false},
    {"pclmul", FRAGMENT_CLONE, false},
    {"mmx", FRAGMENT_CLONE, false},
    {"xop", FRAGMENT_CLONE, false},
    {"_M*", FRAGMENT_CLONE, false}, /* AArch64's */
};

/* The pieces of a C++ coroutine.  In other languages these words may be functions of a package.  */
static const struct suffix coroutine_suffixes[] = {
    {"actor", FRAGMENT_PART, false},    {"resume", FRAGMENT_PART, false},
    {"destroy", FRAGMENT_PART, false},  {"cleanup", FRAGMENT_PART, false},
    {"noalloc", FRAGMENT_CLONE, false},
};

static const struct suffix *suffix_among(const struct suffix *list, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        const char *word = list[i].word;
        size_t same = 0;
        while (word[same] && word[same] == text[same])
            same++;
        if (word[same] == '*' || (!word[same] && (!text[same] || text[same] == '.')))
            return &list[i];
    }
    return NULL;
}

/* The suffix whose dot is NAME[AT], or NULL.  Other dots are part of a name: those of Go, of Rust
   (core..clone..Clone), of nested functions (inner.0) and of _GLOBAL__sub_I_file.cc.  */
static const struct suffix *suffix_at(const char *name, size_t at)
{
    bool mangled = name[0] == '_' && name[1] == 'Z';
    if (mangled && name[at - 1] == '.')
        return NULL;
    const struct suffix *suffix =
        suffix_among(suffixes, sizeof suffixes / sizeof *suffixes, name + at + 1);
    if (suffix || !mangled)
        return suffix;
    return suffix_among(coroutine_suffixes, sizeof coroutine_suffixes / sizeof *coroutine_suffixes,
                        name + at + 1);
}

/* Whether the text before NAME[AT] ends in NUMBER.  */
static bool follows_number(const char *name, size_t at, size_t number)
{
    for (; number; number /= 10)
        if (!at || name[--at] != (char)('0' + number % 10))
            return false;
    return true;
}

const char *fragment_coroutine(const char *name, size_t *length)
{
    static const char frame[] = ".Frame.";
    const char *dot = name[0] == '_' && name[1] == 'Z' ? strchr(name, '.') : NULL;
    while (dot && strncmp(dot, frame, strlen(frame)) != 0)
        dot = strchr(dot + 1, '.');
    if (!dot)
        return NULL;
    /* The type of the frame is mangled as its length and then its name, which ends in ".Frame".  */
    size_t end = (size_t)(dot - name);
    for (size_t at = 1; at < end; at++) {
        if (follows_number(name, at, end - at + strlen(frame) - 1) &&
            (name[at] < '0' || name[at] > '9')) {
            *length = end - at;
            return name + at;
        }
    }
    return NULL;
}

struct reading {
    enum fragment_kind kind;
    size_t stem_length;
    bool derived; /* more than renamed */
    bool cold;
};

static struct reading read_name(const char *name)
{
    struct reading reading = {FRAGMENT_NONE, 0, false, false};
    size_t i = 0;
    for (; name[i]; i++) {
        const struct suffix *suffix = name[i] == '.' ? suffix_at(name, i) : NULL;
        if (!suffix || (i == 0 && suffix->kind != FRAGMENT_REGION))
            continue;
        if (reading.kind == FRAGMENT_NONE)
            reading.stem_length = i;
        if (suffix->kind > reading.kind)
            reading.kind = suffix->kind;
        reading.derived |= !suffix->renames;
        reading.cold |= suffix->kind == FRAGMENT_COLD;
    }
    if (reading.kind == FRAGMENT_NONE)
        reading.stem_length = i;
    return reading;
}

enum fragment_kind fragment_classify(const char *name, size_t *stem_length)
{
    struct reading reading = read_name(name);
    *stem_length = reading.stem_length;
    return reading.kind;
}

bool fragment_is_cold(const struct symbol *symbol)
{
    return symbol && symbol->parent && symbol->fragment >= FRAGMENT_COLD &&
           read_name(symbol->name).cold;
}

void fragment_adopt(struct symbol *fragment, const struct symbol *parent)
{
    const struct symbol *ancestor = parent;
    for (int i = 0; ancestor && ancestor != fragment && i < MAX_GENERATIONS; i++)
        ancestor = ancestor->parent;
    if (!ancestor)
        fragment->parent = parent;
}

/* An entry of the name index: within source file FILE, the first LENGTH bytes of NAME refer to
   SYMBOL.  */
struct entry {
    uint64_t hash;
    const char *name;
    const struct symbol *symbol;
    size_t length;
    uint32_t file;
    bool stand_in; /* SYMBOL is a clone, which serves if the original is gone */
};

static struct entry make_entry(const char *name, size_t length, uint32_t file, bool stand_in)
{
    /* Mangled names are long, so take a word at a time.  */
    struct cursor bytes = cursor_make(name, length, 0, false);
    uint64_t hash = 2 * (uint64_t)file + stand_in;
    while (cursor_left(&bytes)) {
        hash = hash << 29 | hash >> 35;
        hash ^= cursor_left(&bytes) >= 8 ? cursor_u64(&bytes) : cursor_u8(&bytes);
        hash *= UINT64_C(0x9e3779b97f4a7c15);
    }
    return (struct entry){hash >> 40, name, NULL, length, file, stand_in};
}

static void enter(struct buffer *index, struct entry entry, const struct symbol *symbol)
{
    entry.symbol = symbol;
    buffer_append(index, &entry, sizeof entry);
}

static bool build_index(struct buffer *index, const struct symtab *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct symbol *symbol = &table->symbols[i];
        const char *name = symbol->name;
        enter(index, make_entry(name, strlen(name), symbol->file, false), symbol);
        if (symbol->fragment == FRAGMENT_CLONE)
            enter(index, make_entry(name, read_name(name).stem_length, symbol->file, true), symbol);
    }
    /* The fragments of a C++ constructor bear only one of its two names.  But a fragment of an
       indirect function is no part of its resolver.  */
    size_t count;
    const struct symbol *aliases = symtab_aliases(table, NULL, &count);
    for (size_t i = 0; i < count; i++)
        if (!aliases[i].indirect)
            enter(index,
                  make_entry(aliases[i].name, strlen(aliases[i].name), aliases[i].file, false),
                  symtab_find(table, aliases[i].address));
    return sort_by_key(index, sizeof(struct entry));
}

/* The one symbol that WANTED means; NULL if there are several.  */
static const struct symbol *look_up(const struct buffer *index, struct entry wanted)
{
    const struct entry *entries = (const struct entry *)index->data;
    const struct symbol *found = NULL;
    size_t i = sort_rank(index, sizeof wanted, wanted.hash);
    for (; i > 0 && entries[i - 1].hash == wanted.hash; i--) {
        const struct entry *entry = &entries[i - 1];
        if (entry->file != wanted.file || entry->stand_in != wanted.stand_in ||
            entry->length != wanted.length || memcmp(entry->name, wanted.name, wanted.length) != 0)
            continue;
        if (found && found != entry->symbol)
            return NULL;
        found = entry->symbol;
    }
    return found;
}

/* A static function of the fragment's own file hides a global one.  */
static const struct symbol *resolve(const struct buffer *index, const struct symbol *fragment,
                                    const char *name, size_t length, bool stand_in)
{
    const struct symbol *found = look_up(index, make_entry(name, length, fragment->file, stand_in));
    if (!found && fragment->file)
        found = look_up(index, make_entry(name, length, 0, stand_in));
    return found == fragment ? NULL : found;
}

/* Take off one suffix after another: f.part.0.cold comes from f.part.0, or failing that from f.  */
static const struct symbol *find_parent(const struct buffer *index, const struct symbol *fragment)
{
    const char *name = fragment->name;
    struct reading reading = read_name(name);
    if (!reading.derived)
        return NULL;
    const struct symbol *parent = NULL;
    int tries = 0;
    for (size_t i = strlen(name);
         !parent && tries < MAX_GENERATIONS && i-- > reading.stem_length;) {
        if (i && name[i] == '.' && suffix_at(name, i)) {
            parent = resolve(index, fragment, name, i, false);
            tries++;
        }
    }
    if (!parent && reading.stem_length && reading.kind != FRAGMENT_CLONE)
        parent = resolve(index, fragment, name, reading.stem_length, true);
    size_t length;
    const char *coroutine = parent ? NULL : fragment_coroutine(name, &length);
    for (int stand_in = 0; coroutine && !parent && stand_in < 2; stand_in++)
        parent = resolve(index, fragment, coroutine, length, stand_in);
    return parent;
}

bool fragments_link_by_name(struct symtab *table)
{
    bool any = false;
    for (size_t i = 0; i < table->count; i++) {
        struct symbol *symbol = &table->symbols[i];
        symbol->fragment = (uint8_t)(symbol->plt ? FRAGMENT_NONE : read_name(symbol->name).kind);
        symbol->parent = NULL;
        any |= symbol->fragment != FRAGMENT_NONE;
    }
    if (!any)
        return true;
    struct buffer index = {0};
    bool enough = build_index(&index, table);
    for (size_t i = 0; enough && i < table->count; i++)
        if (table->symbols[i].fragment != FRAGMENT_NONE)
            fragment_adopt(&table->symbols[i], find_parent(&index, &table->symbols[i]));
    buffer_fini(&index);
    return enough;
}
