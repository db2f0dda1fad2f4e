#include "gmonfmt/gmon/gnu_map.h"

#include "gmonfmt/symbols/fragment.h"

#include <string.h>

/* The names of the runtime's bucket symbols begin with this.  */
static const char prefix[] = "__mcountmt_";

enum {
    FOUND_COUNT = 2048,
    FUNCTION_ALIGNMENT = 16
};

struct found {
    place_t place;
    const struct symbol *symbol;
};

/* The symbol that GNU gprof sees at SYMBOL's address; all zeros if none starts there.  */
static struct gnu_spot spot_of(const struct gnu_map *map, const struct symbol *symbol)
{
    const struct symbol *seen = symtab_find(&map->gnu_symbols, symbol->address);
    if (!seen || seen->address != symbol->address)
        return (struct gnu_spot){0};
    /* Newer releases may see an unreliable symbol that follows, so keep within the true size.  */
    uint64_t high =
        symbol->end > seen->address && symbol->end < seen->end ? symbol->end : seen->end;
    return (struct gnu_spot){seen->address, seen->address, high};
}

static void find_buckets(struct gnu_map *map)
{
    for (size_t i = 0; i < map->symbols.count; i++) {
        const struct symbol *symbol = &map->symbols.symbols[i];
        if (strncmp(symbol->name, prefix, sizeof prefix - 1) != 0)
            continue;
        const char *word = symbol->name + sizeof prefix - 1;
        struct gnu_spot spot = {symbol->address, symbol->address, symbol->end};
        if (strcmp(word, "overhead") == 0)
            map->overhead = spot;
        else if (map->moves && strcmp(word, "outside") == 0)
            map->outside = spot;
        else if (map->moves && strcmp(word, "unnamed") == 0)
            map->unnamed = spot;
    }
}

static bool find_resolvers(struct gnu_map *map)
{
    size_t count;
    const struct symbol *aliases = symtab_aliases(&map->symbols, NULL, &count);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol =
            aliases[i].indirect ? symtab_find(&map->symbols, aliases[i].address) : NULL;
        const char *dot = symbol ? strchr(symbol->name, '.') : NULL;
        if (dot && strcmp(dot, ".resolver") == 0)
            buffer_append(&map->resolvers, &symbol, sizeof(const struct symbol *));
    }
    return !map->resolvers.failed;
}

/* GNU gprof drops both an indirect function f and its target clones, such as f.avx2.  The only
   symbol of theirs that it may take is f.resolver.  Returns that, or NULL.  */
static const struct symbol *resolver_of(const struct gnu_map *map, const struct symbol *clone)
{
    const struct symbol *const *resolvers = (const struct symbol *const *)map->resolvers.data;
    const char *dot = strchr(clone->name, '.');
    for (size_t i = 0; dot && i < map->resolvers.size / sizeof(const struct symbol *); i++)
        if (strncmp(resolvers[i]->name, clone->name, (size_t)(dot - clone->name) + 1) == 0)
            return resolvers[i];
    return NULL;
}

bool gnu_map_init(struct gnu_map *map, const uint8_t *executable, size_t size,
                  struct symtab_subset *wanted, bool raw)
{
    *map = (struct gnu_map){.moves = false};
    struct elf_file elf;
    struct parse_error error;
    if (!executable || !elf_open(&elf, executable, size, &error))
        return true;
    map->elf = elf;
    if (wanted)
        symtab_subset_apply(wanted, &elf, prefix);
    if (!buffer_extend(&map->found, FOUND_COUNT * sizeof(struct found)) ||
        !symtab_init(&map->symbols, &elf, NULL) || !fragments_link(&map->symbols, &elf))
        return false;
    map->moves = !raw && map->symbols.source == SYMTAB_FULL;
    find_buckets(map);
    return !map->moves || (symtab_init_gnu(&map->gnu_symbols, &elf, SYMTAB_GNU_NO_UNRELIABLE) &&
                           find_resolvers(map));
}

void gnu_map_fini(struct gnu_map *map)
{
    symtab_fini(&map->symbols);
    symtab_fini(&map->gnu_symbols);
    buffer_fini(&map->found);
    buffer_fini(&map->resolvers);
}

const struct symbol *gnu_map_symbol(void *data, place_t place)
{
    struct gnu_map *map = data;
    if (place_object(place) != PLACE_EXECUTABLE || !map->found.size)
        return NULL;
    struct found *found =
        (struct found *)map->found.data + place / FUNCTION_ALIGNMENT % FOUND_COUNT;
    if (found->place != place)
        *found = (struct found){place, symtab_find(&map->symbols, place_address(place))};
    return found->symbol;
}

bool gnu_map_place(const struct gnu_map *map, place_t place, struct gnu_spot *spot)
{
    uint64_t address = place_address(place);
    if (place_object(place) != PLACE_EXECUTABLE)
        return false;
    *spot = (struct gnu_spot){address, 0, UINT64_MAX};
    if (!map->moves)
        return true;
    const struct symbol *symbol = symtab_find(&map->symbols, address);
    if (symbol && symbol->plt)
        return false;
    const struct symbol *root = fragment_root(symbol);
    for (; symbol; symbol = symbol->parent) {
        *spot = spot_of(map, symbol);
        if (address >= spot->low && address < spot->high)
            spot->address = address;
        if (spot->high)
            return true;
    }
    const struct symbol *resolver = root ? resolver_of(map, root) : NULL;
    if (resolver)
        *spot = spot_of(map, resolver);
    if (!resolver || !spot->high)
        *spot = map->unnamed;
    return true;
}
