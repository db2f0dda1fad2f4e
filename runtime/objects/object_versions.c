#include "runtime/objects/object_versions.h"

#include "runtime/objects/object.h"

#include <link.h>
#include <string.h>

/* The table that TAG of the dynamic section names, or NULL.  The loader adds the bias to some of
   these addresses, and on some machines to none.  */
static const char *find_table(const struct image *image, long tag)
{
    for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)image->dynamic; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag) {
            uintptr_t address = entry->d_un.d_ptr;
            return (const char *)(address + (range_holds(image->span, address) ? 0 : image->bias));
        }
    return NULL;
}

static bool library_has_version(const ElfW(Verneed) * library, const char *strings,
                                const char *version)
{
    const char *at = (const char *)library + library->vn_aux;
    for (unsigned i = 0; i < library->vn_cnt; i++) {
        const ElfW(Vernaux) *need = (const ElfW(Vernaux) *)at;
        if (strcmp(strings + need->vna_name, version) == 0)
            return true;
        at += need->vna_next;
    }
    return false;
}

bool object_needs_version(uintptr_t caller, const char *version, bool otherwise)
{
    const struct object *checked = NULL;
    const struct object *object = objects_find_code(caller, false, &checked);
    const char *at = object ? find_table(&object->image, DT_VERNEED) : NULL;
    if (!at)
        return otherwise;
    const char *strings = find_table(&object->image, DT_STRTAB);
    for (;;) {
        const ElfW(Verneed) *library = (const ElfW(Verneed) *)at;
        if (library_has_version(library, strings, version))
            return true;
        if (!library->vn_next)
            return false;
        at += library->vn_next;
    }
}
