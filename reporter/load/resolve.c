#include "reporter/load/resolve.h"

#include "gmonfmt/symbols/fragment.h"
#include "reporter/load/naming.h"
#include "reporter/options/options.h"
#include "reporter/util/system_header.h"

#include <stdlib.h>
#include <string.h>

void resolver_fini(struct resolver *resolver)
{
    map_fini(&resolver->named);
    map_fini(&resolver->locations);
    map_fini(&resolver->known);
    map_fini(&resolver->headers);
    free(resolver->chains);
}

static const char *keep(struct resolver *resolver, const char *text)
{
    return text ? string_set_keep(&resolver->profile->strings, text) : NULL;
}

static uint32_t function_of(const struct resolver *resolver, uint32_t location)
{
    return resolver->profile->locations[location].function;
}

/* Add FUNCTION, which lacks only its place and perhaps its name, and return its location with no
 * line.  */
static uint32_t add_function(struct resolver *resolver, struct function function,
                             struct dwarf_place defined)
{
    struct profile *profile = resolver->profile;
    if (!function.name)
        function.name = naming_demangle(resolver->modules, function.object, function.symbol);
    function.file = profile->by_lines ? keep(resolver, defined.file) : NULL;
    function.line = defined.line;
    APPEND(profile->locations, profile->location_count)->function =
        (uint32_t)profile->function_count;
    *APPEND(profile->functions, profile->function_count) = function;
    return (uint32_t)profile->location_count - 1;
}

static struct dwarf_place definition(const struct resolver *resolver, const struct module *module,
                                     const struct symbol *symbol)
{
    return dwarf_declaration(resolver->profile->by_lines ? module->dwarf : NULL, symbol->address);
}

static uint32_t named_function(struct resolver *resolver, const struct module *module,
                               const char *name, bool is_inline, struct dwarf_place defined)
{
    name = keep(resolver, name);
    uint32_t *location =
        map_at(&resolver->named, map_pair(module->object, is_inline), (uintptr_t)name);
    if (!*location)
        *location = add_function(
            resolver,
            (struct function){.symbol = name, .object = module->object, .is_inline = is_inline},
            defined);
    return *location;
}

uint32_t resolve_gap(struct resolver *resolver, const char *name)
{
    name = keep(resolver, name);
    uint32_t *location = map_at(&resolver->named, map_pair(OBJECT_NONE, false), (uintptr_t)name);
    if (!*location)
        *location = add_function(resolver, (struct function){.symbol = name, .is_unnamed = true},
                                 (struct dwarf_place){0});
    return *location;
}

static uint32_t unnamed_function(struct resolver *resolver, struct module *module)
{
    if (!module->unnamed) {
        const char *object = resolver->profile->objects[module->object].name;
        char *name = xformat("<%s>", *object ? object : "unknown");
        struct function function = {
            .symbol = keep(resolver, name), .object = module->object, .is_unnamed = true};
        module->unnamed = add_function(resolver, function, (struct dwarf_place){0});
        free(name);
    }
    return module->unnamed;
}

/* The function that SYMBOL's name begins with, where it has no symbol; 0 if there is no name.  */
static uint32_t stem_function(struct resolver *resolver, const struct module *module,
                              const struct symbol *symbol, bool is_inline)
{
    size_t length;
    fragment_classify(symbol->name, &length);
    if (!length)
        return 0;
    char *stem = xformat("%.*s", (int)length, symbol->name);
    uint32_t location =
        named_function(resolver, module, stem, is_inline, definition(resolver, module, symbol));
    free(stem);
    return location;
}

uint32_t resolve_symbol(struct resolver *resolver, struct module *module,
                        const struct symbol *symbol)
{
    if (!symbol)
        return unnamed_function(resolver, module);
    bool fold = resolver->profile->options->fold_clones;
    if (fold)
        symbol = fragment_root(symbol);
    uint32_t *location = &module->locations[symbol - module->symtab.symbols];
    if (!*location && fold && symbol->fragment != FRAGMENT_NONE)
        *location = stem_function(resolver, module, symbol, false);
    /* A JIT may compile a function many times, and in many processes.  */
    if (!*location && module->is_jit)
        *location = named_function(resolver, module, symbol->name, false, (struct dwarf_place){0});
    if (!*location)
        *location = add_function(resolver, naming_function(resolver->modules, module, symbol),
                                 definition(resolver, module, symbol));
    return *location;
}

uint32_t resolve_origin(struct resolver *resolver, struct module *module,
                        const struct symbol *symbol)
{
    const struct options *options = resolver->profile->options;
    const struct symbol *root = fragment_root(symbol);
    if (root->fragment != FRAGMENT_REGION)
        return resolve_symbol(resolver, module, root);
    return stem_function(resolver, module, root,
                         options->inlining != INLINE_NONE && !options->fold_clones);
}

static uint32_t location_at(struct resolver *resolver, uint32_t function, const char *file,
                            uint32_t line)
{
    struct profile *profile = resolver->profile;
    uint32_t *location = map_at(&resolver->locations, map_pair(function, line), (uintptr_t)file);
    if (!*location) {
        *location = (uint32_t)profile->location_count;
        *APPEND(profile->locations, profile->location_count) =
            (struct location){function, line, file};
        profile->has_lines |= profile_program_of(profile, function) != NULL;
    }
    return *location;
}

uint32_t resolve_moved(struct resolver *resolver, uint32_t location, uint32_t model)
{
    struct location place = resolver->profile->locations[model];
    return place.file
               ? location_at(resolver, function_of(resolver, location), place.file, place.line)
               : location;
}

/* The inlined copies of FRAME's function, as a location with no line; 0 if it has no name.  */
static uint32_t inlined_function(struct resolver *resolver, const struct module *module,
                                 const struct dwarf_frame *frame)
{
    if (frame->linkage_name)
        return named_function(resolver, module, frame->linkage_name, true, frame->declared);
    if (!frame->name)
        return 0;
    char *name = xformat("%s%s", frame->qualifier, frame->name);
    uint32_t location = named_function(resolver, module, name, true, frame->declared);
    free(name);
    return location;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same_function(const struct dwarf_frame *a, const struct dwarf_frame *b)
{
    return a->name && is_same_text(a->name, b->name) && is_same_text(a->qualifier, b->qualifier) &&
           is_same_text(a->linkage_name, b->linkage_name);
}

/* With -g, clang moves the code of a region into a second function, such as f.omp_outlined_debug__,
   and then inlines it back.  */
static bool is_region_body(const struct dwarf_frame *frame)
{
    const char *name = frame->linkage_name ? frame->linkage_name : frame->name;
    size_t stem_length;
    return name && strstr(name, "_debug__") &&
           fragment_classify(name, &stem_length) == FRAGMENT_REGION;
}

static bool shows_inlines(const struct resolver *resolver, const struct module *module)
{
    return module->dwarf && !module->lines_only &&
           resolver->profile->options->inlining != INLINE_NONE;
}

/* Whether code that was inlined from FILE counts as the code that uses it.  FILE may be NULL.  */
static bool is_folded(struct resolver *resolver, const char *file)
{
    if (!file || resolver->profile->options->inlining == INLINE_ALL)
        return false;
    uint32_t *known = map_at(&resolver->headers, (uintptr_t)file, 0);
    if (!*known)
        *known = 1 + is_system_header(file);
    return *known > 1;
}

/* The line of FRAME at ADDRESS, where it has DEPTH frames around it.  After scheduling, gcc leaves
   some instructions of an inlined call outside the call's ranges, but with their line in the
   header.  Those get the nearest line of FRAME's own before them.  */
static struct dwarf_place own_place(struct resolver *resolver, const struct module *module,
                                    uint64_t address, const struct dwarf_frame *frame, size_t depth)
{
    enum {
        REACH = 128 /* bytes */
    };
    if (!is_folded(resolver, frame->place.file) || !frame->declared.file ||
        is_folded(resolver, frame->declared.file))
        return frame->place;
    for (uint64_t back = 1; back <= REACH; back++) {
        struct dwarf_frame frames[DWARF_MAX_FRAMES];
        size_t count = dwarf_frames(module->dwarf, address - back, true, frames);
        const struct dwarf_frame *before = count > depth ? &frames[count - 1 - depth] : NULL;
        if (before && is_same_function(before, frame) && before->place.file &&
            !is_folded(resolver, before->place.file))
            return before->place;
    }
    return frame->declared;
}

static void add_to_chain(struct resolver *resolver, uint32_t location, struct dwarf_place place)
{
    if (place.file)
        location = location_at(resolver, function_of(resolver, location),
                               keep(resolver, place.file), place.line);
    *APPEND(resolver->chains, resolver->chain_size) = location;
}

/* Add the chain for ADDRESS, in the function at the location OUTER.  Returns where its locations
   begin, or 0 if debug info has nothing to add to OUTER.  */
static uint32_t add_chain(struct resolver *resolver, struct module *module, uint64_t address,
                          uint32_t outer)
{
    struct dwarf_frame frames[DWARF_MAX_FRAMES];
    size_t count = dwarf_frames(module->dwarf, address, resolver->profile->by_lines, frames);
    if (!count)
        return 0;
    APPEND(resolver->chains, resolver->chain_size);
    size_t start = resolver->chain_size;
    const size_t last = --count;
    const struct dwarf_frame *own = &frames[last];
    /* A function that was split and put together again seems to be inlined into itself.  */
    while (count &&
           (is_same_function(&frames[count - 1], own) || is_region_body(&frames[count - 1])))
        count--;
    add_to_chain(resolver, outer,
                 own_place(resolver, module, address, &frames[count], last - count));
    while (count-- && shows_inlines(resolver, module)) {
        if (is_folded(resolver, frames[count].declared.file))
            continue;
        uint32_t location = is_same_function(&frames[count], own)
                                ? outer
                                : inlined_function(resolver, module, &frames[count]);
        if (location)
            add_to_chain(resolver, location,
                         own_place(resolver, module, address, &frames[count], last - count));
    }
    resolver->chains[start - 1] = (uint32_t)(resolver->chain_size - start);
    return (uint32_t)start;
}

struct spot resolve_spot(struct resolver *resolver, struct module *module, uint64_t address)
{
    if (address >= module->runtime_start && address < module->runtime_end)
        return (struct spot){0};
    const struct symbol *symbol = module_find(module, address);
    resolver->lone = resolve_symbol(resolver, module, symbol);
    bool asks =
        resolver->profile->by_lines ? module->dwarf != NULL : shows_inlines(resolver, module);
    uint32_t start = asks ? map_get(&resolver->known, module->object, address) : 0;
    if (!start && asks) {
        start = add_chain(resolver, module, address, resolver->lone);
        if (start)
            *map_at(&resolver->known, module->object, address) = start;
    }
    if (!start)
        return (struct spot){symbol, &resolver->lone, 1};
    return (struct spot){symbol, &resolver->chains[start], resolver->chains[start - 1]};
}

uint32_t resolve_inlined(struct resolver *resolver, struct module *host, struct module *module,
                         uint64_t address)
{
    if (!shows_inlines(resolver, host))
        return 0;
    /* Debug info may call a function by another name than the symbol table does.  */
    struct dwarf_frame frames[DWARF_MAX_FRAMES];
    size_t count = module->lines_only ? 0 : dwarf_frames(module->dwarf, address, false, frames);
    uint32_t location = count ? inlined_function(resolver, host, &frames[count - 1]) : 0;
    const struct symbol *symbol = module_find(module, address);
    if (location || !symbol)
        return location;
    char *name = xformat("%.*s", (int)strcspn(symbol->name, "@"), symbol->name);
    location = named_function(resolver, host, name, true, (struct dwarf_place){0});
    free(name);
    return location;
}

bool resolve_is_folded(struct resolver *resolver, const struct module *host, uint64_t site,
                       const struct module *module, uint64_t address)
{
    if (!shows_inlines(resolver, host))
        return false;
    struct dwarf_frame frames[DWARF_MAX_FRAMES];
    size_t count = module->lines_only ? 0 : dwarf_frames(module->dwarf, address, false, frames);
    if (count)
        return is_folded(resolver, frames[count - 1].declared.file);
    /* Its own code has no debug info, as in libstdc++.so, but this copy has.  */
    return dwarf_frames(host->dwarf, site, false, frames) > 1 &&
           is_folded(resolver, frames[0].declared.file);
}
