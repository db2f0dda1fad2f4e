#include "reporter/dwarf/debug_file.h"

#include "reporter/util/alloc.h"
#include "reporter/util/mapped.h"
#include "reporter/util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum {
    MAX_ID_BYTES = 64
};

struct file_id {
    const uint8_t *bytes;
    size_t size;
};

struct search {
    const char *sysroot; /* "" for none */
    const char *self;    /* the object, which is not its own debug file; may be NULL */
    struct file_id id;
    uint32_t crc; /* counts where either file has no ID */
    char *found, *rejected;
};

static uint32_t crc32_of(const struct mapped *file)
{
    const uint32_t polynomial = 0xedb88320;
    uint32_t table[UINT8_MAX + 1];
    for (uint32_t i = 0; i < COUNT_OF(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? polynomial : 0);
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < file->size; i++)
        crc = crc >> 8 ^ table[(crc ^ file->data[i]) & UINT8_MAX];
    return ~crc;
}

/* Read the link from ELF to a shared file, in GNU's form or DWARF 5's.  In the shared file itself
   the latter has no name, but the same ID.  */
static const char *read_shared_link(const struct elf_file *elf, struct file_id *id)
{
    struct elf_section section;
    bool is_gnu = elf_section_named(elf, ".gnu_debugaltlink", &section);
    if (!is_gnu && !elf_section_named(elf, ".debug_sup", &section))
        return "";
    struct cursor c = elf_cursor(elf, section.data, section.size);
    if (!is_gnu)
        cursor_bytes(&c, 3); /* a version, and which of the two files this is */
    const char *name = cursor_string(&c);
    uint64_t size = is_gnu ? cursor_left(&c) : cursor_uleb(&c);
    id->bytes = cursor_bytes(&c, size);
    id->size = id->bytes ? (size_t)size : 0;
    return name;
}

static struct file_id id_of(const struct elf_file *elf)
{
    struct file_id id = {0};
    id.bytes = elf_build_id(elf, &id.size);
    if (!id.bytes && *read_shared_link(elf, &id))
        id.bytes = NULL;
    return id.bytes ? id : (struct file_id){0};
}

static bool matches(const struct search *search, const struct mapped_elf *file)
{
    struct file_id id = id_of(&file->elf);
    if (!id.size || !search->id.size)
        return crc32_of(&file->bytes) == search->crc;
    return id.size == search->id.size && memcmp(id.bytes, search->id.bytes, id.size) == 0;
}

/* Takes PATH over.  */
static void consider(struct search *search, char *path)
{
    char *real = search->found ? NULL : realpath(path, NULL);
    if (real && (!search->self || strcmp(real, search->self) != 0)) {
        struct mapped_elf file;
        bool fits = !mapped_elf_init(&file, path) && matches(search, &file);
        mapped_elf_fini(&file);
        char **verdict = fits ? &search->found : &search->rejected;
        free(*verdict);
        *verdict = xstrdup(path);
    }
    free(real);
    free(path);
}

static void consider_id(struct search *search)
{
    if (search->id.size < 2 || search->id.size > MAX_ID_BYTES)
        return;
    char *hex = text_hex(search->id.bytes, search->id.size);
    consider(search,
             xformat("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", search->sysroot, hex, hex + 2));
    free(hex);
}

/* REAL_PATH as the system under SYSROOT would know it.  */
static const char *within_sysroot(const char *real_path, const char *sysroot)
{
    char *root = realpath(sysroot, NULL);
    size_t length = root ? strlen(root) : 0;
    bool inside = root && strncmp(real_path, root, length) == 0 && real_path[length] == '/';
    free(root);
    return inside ? real_path + length : real_path;
}

static void consider_link(struct search *search, const char *name)
{
    char *directory = debug_file_beside(search->self, "");
    consider(search, xformat("%s%s", directory, name));
    consider(search, xformat("%s.debug/%s", directory, name));
    consider(search, xformat("%s" DEBUG_ROOT "%s%s", search->sysroot,
                             within_sysroot(directory, search->sysroot), name));
    free(directory);
}

char *debug_file_seek(const char *path, const char *sysroot, char **rejected)
{
    char *self = realpath(path, NULL);
    struct search search = {.sysroot = sysroot ? sysroot : "", .self = self};
    struct mapped_elf object;
    if (self && !mapped_elf_init(&object, self)) {
        search.id = id_of(&object.elf);
        const char *link = elf_debuglink(&object.elf, &search.crc);
        consider_id(&search);
        if (link && *link)
            consider_link(&search, link);
        mapped_elf_fini(&object);
    }
    free(self);
    *rejected = search.rejected;
    return search.found;
}

char *debug_file_find(const char *path, const char *sysroot)
{
    char *rejected;
    char *found = debug_file_seek(path, sysroot, &rejected);
    free(rejected);
    return found;
}

char *debug_file_shared(const struct elf_file *elf, const char *path, const char *sysroot,
                        const char **name)
{
    struct search search = {.sysroot = sysroot ? sysroot : ""};
    const char *link = read_shared_link(elf, &search.id);
    *name = *link ? link : NULL;
    if (!*link)
        return NULL;
    if (*link == '/')
        consider(&search, xformat("%s%s", search.sysroot, link));
    consider(&search, debug_file_beside(path, *link == '/' ? text_base_name(link) : link));
    consider_id(&search);
    free(search.rejected);
    return search.found;
}

char *debug_file_beside(const char *path, const char *name)
{
    char *real = realpath(path, NULL);
    const char *known = real ? real : path;
    char *beside = xformat("%.*s%s", (int)(text_base_name(known) - known), known, name);
    free(real);
    return beside;
}
