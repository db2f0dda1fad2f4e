#include "reporter/load/build_search.h"

#include "reporter/options/options.h"
#include "reporter/util/mapped.h"
#include "reporter/util/text.h"

#include <dirent.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

void build_search_fini(struct build_search *search)
{
    string_set_fini(&search->directories);
    string_set_fini(&search->paths);
    string_set_fini(&search->ids);
    map_fini(&search->best);
}

static uint32_t id_number(struct build_search *search, const uint8_t *id, size_t size)
{
    char *hex = text_hex(id, size);
    uint32_t number = string_set_add(&search->ids, hex);
    free(hex);
    return number;
}

/* Takes PATH over.  Of two copies of one build, an unstripped one is kept.  */
static void consider(struct build_search *search, char *path)
{
    struct mapped_elf file;
    size_t size;
    const uint8_t *id = mapped_elf_init(&file, path) ? NULL : elf_build_id(&file.elf, &size);
    if (id) {
        struct elf_section section;
        bool has_code = !elf_section_named(&file.elf, ".text", &section) || section.data;
        uint32_t *best = map_at(&search->best, id_number(search, id, size), has_code);
        if (!*best || elf_section_of_type(&file.elf, SHT_SYMTAB, &section))
            *best = string_set_add(&search->paths, path) + 1;
    }
    mapped_elf_fini(&file);
    free(path);
}

/* Consider the files of the directory that holds PATH.  */
static void consider_beside(struct build_search *search, const char *path)
{
    char *directory = xformat("%.*s", (int)(text_base_name(path) - path), path);
    size_t known = search->directories.count;
    /* What was loaded through /proc/self/fd has no neighbours.  */
    bool is_real = strncmp(directory, "/proc/", strlen("/proc/")) != 0 &&
                   strncmp(directory, "/dev/fd/", strlen("/dev/fd/")) != 0;
    DIR *stream = is_real && string_set_add(&search->directories, directory) == known
                      ? opendir(*directory ? directory : ".")
                      : NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        if (!strstr(entry->d_name, "gmon."))
            consider(search, xformat("%s%s", directory, entry->d_name));
    if (stream)
        closedir(stream);
    free(directory);
}

static char *id_path(const char *root, const char *directory, const struct object *object,
                     const char *suffix)
{
    char *hex = text_hex(object->build_id, object->build_id_size);
    char *path = xformat("%s%s/.build-id/%.2s/%s%s", root, directory, hex, hex + 2, suffix);
    free(hex);
    return path;
}

char *build_search_debug_path(const struct object *object)
{
    return object->build_id_size ? id_path("", "/usr/lib/debug", object, ".debug") : NULL;
}

const char *build_search_find(struct build_search *search, const struct profile *profile,
                              const struct object *object, bool *has_code)
{
    if (!object->build_id_size)
        return NULL;
    const char *root = profile->options->sysroot ? profile->options->sysroot : "";
    consider(search, id_path(root, "/usr/lib", object, ""));
    consider(search, id_path(root, "/usr/lib/debug", object, ""));
    consider(search, id_path(root, "/usr/lib/debug", object, ".debug"));
    consider_beside(search, profile->executable);
    consider_beside(search, profile->path);
    consider_beside(search, object->path);

    uint32_t id = id_number(search, object->build_id, object->build_id_size);
    *has_code = map_get(&search->best, id, true);
    uint32_t number = map_get(&search->best, id, *has_code);
    return number ? search->paths.items[number - 1] : NULL;
}
