#include "reporter/load/module.h"

#include "gmonfmt/companion/digest.h"
#include "gmonfmt/symbols/fragment.h"
#include "gmonfmt/symbols/symtab_unwind.h"
#include "reporter/dwarf/debug_file.h"
#include "reporter/dwarf/mini_debug.h"
#include "reporter/options/options.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *copy_of(const uint8_t *bytes, size_t size)
{
    return size ? memcpy(xcalloc(size, 1), bytes, size) : NULL;
}

static struct module *add_module(struct modules *modules, const char *path, const uint8_t *build_id,
                                 size_t build_id_size)
{
    struct profile *profile = modules->profile;
    path = string_set_keep(&profile->strings, path);
    *APPEND(profile->objects, profile->object_count) =
        (struct object){.name = text_base_name(path),
                        .path = path,
                        .build_id = copy_of(build_id, build_id_size),
                        .build_id_size = build_id_size};
    struct module *module = xcalloc(1, sizeof *module);
    module->object = (uint32_t)modules->count;
    *APPEND(modules->items, modules->count) = module;
    return module;
}

uint64_t module_address_of(const struct module *module, const char *name)
{
    const struct elf_file *files[] = {&module->debug.elf, &module->file.elf};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct elf_section section;
        struct elf_symbols symbols;
        struct elf_symbol symbol;
        if (!files[i]->data || !elf_section_of_type(files[i], SHT_SYMTAB, &section) ||
            !elf_symbols_open(&symbols, files[i], &section))
            continue;
        for (uint32_t k = 0; elf_symbol(&symbols, k, &symbol); k++)
            if (strcmp(symbol.name, name) == 0)
                return symbol.address;
    }
    return 0;
}

/* Does ELF have code from LOW to HIGH, and none outside?  */
static bool has_bounds(const struct elf_file *elf, uint64_t low, uint64_t high)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    struct elf_segment segment;
    for (uint32_t i = 0; elf_segment(elf, i, &segment); i++) {
        if (segment.type != PT_LOAD || !(segment.flags & PF_X))
            continue;
        if (segment.address < lowest)
            lowest = segment.address;
        if (segment.address + segment.memory_size > highest)
            highest = segment.address + segment.memory_size;
    }
    return lowest == low && highest == high;
}

const char *build_mismatch(const struct elf_file *elf, const struct companion_object *object)
{
    if (!object->build_id_size) {
        if (object->low != object->high && !has_bounds(elf, object->low, object->high))
            return "its code has another size";
        return object->digest && object->digest != digest_of_file(elf) ? "its code differs" : NULL;
    }
    size_t size = 0;
    const uint8_t *build_id = elf_build_id(elf, &size);
    return build_id && size == object->build_id_size && !memcmp(build_id, object->build_id, size)
               ? NULL
               : "its build ID differs";
}

static void find_runtime(struct module *module)
{
    module->runtime_start = module_address_of(module, "__mcountmt_text_start");
    if (module->runtime_start)
        module->runtime_end = module_address_of(module, "__mcountmt_text_end");
}

static void link_fragments(struct module *module)
{
    module->linked = true;
    if (!fragments_link(&module->symtab, &module->file.elf))
        out_of_memory();
    for (size_t i = 0; i < module->symtab.count; i++) {
        const struct symbol *symbol = &module->symtab.symbols[i];
        module->has_orphans |= symbol->fragment == FRAGMENT_REGION && !symbol->parent;
    }
}

const struct symbol *module_find(struct module *module, uint64_t address)
{
    const struct symbol *symbol = symtab_find(&module->symtab, address);
    /* Only a name with a dot can be a fragment's.  Most reports meet none among libc's thousands.
     */
    if (symbol && !module->linked && !module->is_jit && strchr(symbol->name, '.'))
        link_fragments(module);
    return symbol;
}

static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    int order = COMPARE(a->address, b->address);
    if (!order)
        order = COMPARE(b->global, a->global);
    return order ? order : strcmp(a->name, b->name);
}

/* -S: such a listing has no sizes, so each symbol reaches to the next.  */
static void take_listing(struct module *module)
{
    struct symtab *table = &module->symtab;
    struct symbol *symbols = xcalloc(module->listing.count, sizeof *symbols);
    size_t count = 0;
    for (size_t i = 0; i < module->listing.count; i++) {
        const struct listed_symbol *listed = &module->listing.symbols[i];
        if (strchr("tTwW", listed->type))
            symbols[count++] = (struct symbol){.address = listed->address,
                                               .end = UINT64_MAX,
                                               .name = listed->name,
                                               .global = listed->type != 't',
                                               .function = true};
    }
    array_sort(symbols, count, sizeof *symbols, by_address);
    *table = (struct symtab){.symbols = symbols, .source = SYMTAB_FULL};
    for (size_t i = 0; i < count; i++) {
        if (table->count && symbols[table->count - 1].address == symbols[i].address)
            continue;
        if (table->count)
            symbols[table->count - 1].end = symbols[i].address;
        symbols[table->count++] = symbols[i];
    }
}

/* -a and -D: as in gprof, what is dropped falls to the symbol before it.  */
static void drop_symbols(struct symtab *table, const struct options *options)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct symbol *symbol = &table->symbols[i];
        if (symbol->global || symbol->plt ||
            !(options->no_static || (options->functions_only && !symbol->function)))
            table->symbols[kept++] = *symbol;
        else if (kept && !table->symbols[kept - 1].plt)
            table->symbols[kept - 1].end = symbol->end;
    }
    table->count = kept;
}

/* Fill the symbol table of MODULE, whose file is at PATH and has neither symbols nor a debug file.
 */
static void read_stripped(struct profile *profile, struct module *module, const char *path)
{
    const struct elf_file *elf = &module->file.elf;
    const char *cause = mini_debug_open(elf, &module->debug.elf, &module->unpacked);
    if (cause)
        profile_note(profile, "%s: .gnu_debugdata: %s, so some functions have no names", path,
                     cause);
    if (!(module->unpacked ? symtab_init_joined(&module->symtab, elf, &module->debug.elf)
                           : symtab_init(&module->symtab, elf, NULL)))
        out_of_memory();
    if (module->unpacked || profile->objects[module->object].is_program)
        return;
    struct parse_error error;
    if (!symtab_add_unwound(&module->symtab, elf, &error))
        out_of_memory();
    if (error.cause)
        profile_note(profile, "%s: .eh_frame: offset %#llx: %s, so some functions are shown as one",
                     path, (unsigned long long)error.offset, error.cause);
}

/* PATH is NULL for an object that has no file.  */
static void read_symbols(struct modules *modules, struct module *module, const char *path)
{
    const struct options *options = modules->profile->options;
    /* Of a library that is gone, there may be only the debug file.  */
    const struct elf_file *elf = module->file.elf.data ? &module->file.elf : &module->debug.elf;
    struct elf_section section;
    bool is_stripped =
        path && module->file.elf.data && !elf_section_of_type(elf, SHT_SYMTAB, &section);
    if (is_stripped) {
        char *debug_path = debug_file_find(path, options->sysroot);
        if (debug_path)
            mapped_elf_init(&module->debug, debug_path);
        /* To inflate the debug info of a library such as libc would take longer than all the rest.
         */
        if (debug_path && module->object != OBJECT_EXECUTABLE &&
            strstr(debug_path, "/usr/lib/debug/"))
            module->lines_only = options->inlining != INLINE_ALL;
        free(debug_path);
    }

    if (module->listing.count)
        take_listing(module);
    else if (is_stripped && !module->debug.elf.data)
        read_stripped(modules->profile, module, path);
    else if (!symtab_init(&module->symtab, elf, module->debug.elf.data ? &module->debug.elf : NULL))
        out_of_memory();
    if (modules->profile->objects[module->object].is_program) {
        drop_symbols(&module->symtab, options);
        link_fragments(module);
    }
    find_runtime(module);
    module->locations = xcalloc(module->symtab.count, sizeof *module->locations);
    if (path && (modules->profile->by_lines || !module->lines_only))
        module->dwarf = dwarf_new(path, options->sysroot);
}

static bool explain_executable(const char *path, const char *cause)
{
    if (access(path, F_OK) != 0)
        return diag_fail("%s: %s; name the program that ran: " PROGRAM_NAME " PROGRAM [PROFILE]",
                         path, cause);
    return diag_fail("%s: %s; the compiled program comes first, and then its profiles", path,
                     cause);
}

bool modules_init(struct modules *modules, struct profile *profile)
{
    *modules = (struct modules){.profile = profile};
    struct module *none = xcalloc(1, sizeof *none);
    none->opened = true;
    *APPEND(modules->items, modules->count) = none;
    string_set_add(&modules->keys, "none");
    string_set_add(&modules->keys, "executable");

    struct mapped_elf file;
    const char *cause = mapped_elf_init(&file, profile->executable);
    if (cause)
        return explain_executable(profile->executable, cause);
    size_t size = 0;
    const uint8_t *build_id = elf_build_id(&file.elf, &size);
    struct module *module = add_module(modules, profile->executable, build_id, build_id ? size : 0);
    profile->objects[OBJECT_EXECUTABLE].is_program = true;
    module->file = file;
    module->opened = true;
    if (file.elf.type != ET_EXEC && file.elf.type != ET_DYN)
        return explain_executable(profile->executable, "not a linked program");
    const char *listing = profile->options->symbol_file;
    if (listing && !symbol_listing_init(&module->listing, listing))
        return false;
    read_symbols(modules, module, profile->executable);
    return true;
}

void module_free(struct module *module)
{
    dwarf_free(module->dwarf);
    if (module->listing.count)
        free(module->symtab.symbols);
    symtab_fini(&module->symtab);
    symbol_listing_fini(&module->listing);
    mapped_elf_fini(&module->file);
    mapped_elf_fini(&module->debug);
    free(module->locations);
    map_fini(&module->globals);
    map_fini(&module->pointers);
    buffer_fini(&module->references);
    map_fini(&module->dispatchers);
    free(module->unpacked);
    free(module->image);
    free(module);
}

void modules_fini(struct modules *modules)
{
    for (size_t i = 0; i < modules->count; i++) {
        struct module *module = modules->items[i];
        if (dwarf_warning(module->dwarf))
            profile_note(modules->profile, "%s", dwarf_warning(module->dwarf));
        module_free(module);
    }
    free(modules->items);
    string_set_fini(&modules->keys);
    string_set_fini(&modules->builds);
    map_fini(&modules->named_builds);
    build_search_fini(&modules->search);
}

/* The number of OBJECT's build in SET, to which it is added if it is new.  */
static uint32_t build_number(struct string_set *set, const struct companion_object *object)
{
    char *hex = text_hex(object->build_id, object->build_id_size);
    char *key = xformat("%s %llx %llx %s", hex, (unsigned long long)object->high,
                        (unsigned long long)object->digest, object->path);
    uint32_t number = string_set_add(set, key);
    free(key);
    free(hex);
    return number;
}

/* To compare may take a digest of the whole file, so it is done once for each build.  */
bool modules_is_named(struct modules *modules, const struct companion_object *object)
{
    size_t known = modules->builds.count;
    uint32_t number = build_number(&modules->builds, object);
    if (number == known && !build_mismatch(&modules->items[OBJECT_EXECUTABLE]->file.elf, object))
        *map_at(&modules->named_builds, number, 0) = true;
    return map_get(&modules->named_builds, number, 0);
}

struct module *modules_add(struct modules *modules, const struct companion_object *object)
{
    uint32_t number = build_number(&modules->keys, object);
    struct module *module =
        number < modules->count
            ? modules->items[number]
            : add_module(modules, object->path, object->build_id, object->build_id_size);
    module->low = object->low;
    module->high = object->high;
    module->digest = object->digest;
    /* Only a run that was sampled in the vDSO brings its image, and that need not be the first.  */
    if (!module->image) {
        module->image = copy_of(object->image, object->image_size);
        module->image_size = object->image_size;
    }
    return module;
}

/* Map PATH as MODULE's file.  Returns NULL, or why it will not do.  */
static const char *try_file(struct module *module, const struct object *object, const char *path)
{
    const struct companion_object wanted = {.build_id = object->build_id,
                                            .build_id_size = object->build_id_size,
                                            .low = module->low,
                                            .high = module->high,
                                            .digest = module->digest};
    const char *cause = mapped_elf_init(&module->file, path);
    if (!cause && (cause = build_mismatch(&module->file.elf, &wanted)))
        mapped_elf_fini(&module->file);
    return cause;
}

/* Look for a library that was deleted, moved or never had a path.  Returns where it is, or NULL. */
static const char *seek_by_build_id(struct modules *modules, struct module *module)
{
    struct profile *profile = modules->profile;
    struct object *object = &profile->objects[module->object];
    bool has_code;
    const char *path = build_search_find(&modules->search, profile, object, &has_code);
    if (!path || try_file(module, object, path))
        return NULL;
    if (!has_code) {
        module->debug = module->file;
        module->file = (struct mapped_elf){0};
    }
    /* What was loaded from a descriptor, such as a memfd, has only its number for a name.  */
    if (!object->name[strspn(object->name, "0123456789")] && !strstr(path, "/.build-id/"))
        object->name = string_set_keep(&profile->strings, text_base_name(path));
    return path;
}

static void seek_library(struct modules *modules, struct module *module)
{
    struct profile *profile = modules->profile;
    struct object *object = &profile->objects[module->object];
    const char *sysroot = profile->options->sysroot ? profile->options->sysroot : "";
    int directory_length = (int)(text_base_name(profile->executable) - profile->executable);
    char *paths[] = {
        xformat("%s%s%s", sysroot, *sysroot && *object->path != '/' ? "/" : "", object->path),
        xstrdup(object->path),
        xformat("%.*s%s", directory_length, profile->executable, object->name)};

    module->sought = true;
    const char *first_cause = try_file(module, object, paths[0]);
    size_t at = 0;
    while (!module->file.elf.data && ++at < COUNT_OF(paths))
        try_file(module, object, paths[at]);
    const char *found = module->file.elf.data ? paths[at] : seek_by_build_id(modules, module);
    if (found) {
        object->path = string_set_keep(&profile->strings, found);
    } else {
        module->lack = string_set_take(&profile->strings, xformat("%s: %s", paths[0], first_cause));
    }
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        free(paths[i]);
}

static bool is_preloaded_runtime(const struct object *object)
{
    return strcmp(object->name, "libmcountmt-preload.so") == 0;
}

bool module_has_file(struct modules *modules, struct module *module)
{
    if (module->image || is_preloaded_runtime(&modules->profile->objects[module->object]))
        return false;
    if (!module->opened && !module->sought)
        seek_library(modules, module);
    return module->file.elf.data;
}

static void open_library(struct modules *modules, struct module *module)
{
    const struct object *object = &modules->profile->objects[module->object];
    if (!module->sought)
        seek_library(modules, module);
    if (!module->lack)
        read_symbols(modules, module, object->path);
    else if (!object->is_program)
        profile_note(modules->profile,
                     "%s, so its functions are shown as one, <%s>; put the library that ran "
                     "beside the executable, or under --sysroot=DIR",
                     module->lack, object->name);
}

struct module *module_open(struct modules *modules, struct module *module)
{
    if (module->opened)
        return module;
    module->opened = true;
    const struct object *object = &modules->profile->objects[module->object];
    struct parse_error error;
    if (module->image) {
        if (elf_open(&module->file.elf, module->image, module->image_size, &error))
            read_symbols(modules, module, NULL);
    } else if (is_preloaded_runtime(object)) {
        /* All of it is the runtime, so it need not be at hand.  */
        module->runtime_end = UINT64_MAX;
    } else {
        open_library(modules, module);
    }
    return module;
}
