/* The list of objects.  Records are pushed with compare-and-swap and never freed or moved.  */
#include "gmonfmt/base/pages.h"
#include "gmonfmt/companion/companion.h"
#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"

#include <string.h>

enum {
    HINTS = 2048,
    ARENA_SIZE = 64 * 1024,
    MAX_RECORDS = 1 << 17
};

struct arena {
    atomic_size_t used;
    _Alignas(struct object) char bytes[ARENA_SIZE - 16];
};

static struct arena first_arena;
static struct arena *_Atomic current_arena = &first_arena;
static struct object *_Atomic newest;

/* The record that last held an address with this hash.  It is checked at each use, so it is never
   invalidated.  */
static struct object *_Atomic hints[HINTS];

static void *allocate(size_t size)
{
    size += -size % _Alignof(struct object);
    for (;;) {
        struct arena *arena = atomic_load(&current_arena);
        size_t used = atomic_load(&arena->used);
        if (size <= sizeof arena->bytes - used) {
            if (atomic_compare_exchange_strong(&arena->used, &used, used + size))
                return arena->bytes + used;
            continue;
        }
        struct arena *fresh = pages_new(sizeof *fresh);
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(&current_arena, &arena, fresh))
            pages_free(fresh, sizeof *fresh);
    }
}

struct object *object_table_newest(void)
{
    /* Pairs with the exchange in object_table_load.  */
    return atomic_load_explicit(&newest, memory_order_acquire);
}

static bool owns(const struct object *object, uintptr_t address)
{
    return range_holds(object->image.span, address) &&
           atomic_load_explicit(&object->loaded, memory_order_relaxed);
}

struct object *object_table_find(uintptr_t address)
{
    struct object *_Atomic *hint = &hints[address / READ_GRANULE % HINTS];
    struct object *object = atomic_load_explicit(hint, memory_order_acquire);
    if (object && owns(object, address))
        return object;
    for (object = object_table_newest(); object; object = object->older)
        if (owns(object, address)) {
            /* Pairs with the acquire load of the hint above, so that its reader sees a whole
               record.  */
            atomic_store_explicit(hint, object, memory_order_release);
            break;
        }
    return object;
}

static bool same_file(const struct object *object, const struct image *image, const char *path)
{
    return object->image.fingerprint == image->fingerprint &&
           object->image.build_id_size == image->build_id_size &&
           memcmp(object->image.build_id, image->build_id, image->build_id_size) == 0 &&
           strcmp(object->path, path) == 0;
}

/* The record of this file at this address, else any record of this file, else NULL.  */
static struct object *closest_record(struct object *list, const struct image *image,
                                     const char *path)
{
    struct object *closest = NULL;
    for (; list; list = list->older)
        if (same_file(list, image, path)) {
            if (list->image.bias == image->bias)
                return list;
            closest = list;
        }
    return closest;
}

static struct object *record_new(const struct object *model, const char *path)
{
    size_t path_size = strlen(path) + 1;
    struct object *record = allocate(sizeof *record + path_size);
    if (record) {
        memcpy(record, model, sizeof *record);
        memcpy(record->path, path, path_size);
    }
    return record;
}

static struct object *find_or_push(const struct object *model, const char *path)
{
    struct object *record = NULL;
    struct object *list = object_table_newest();
    do {
        /* A failed exchange brings us back here, so no two threads push the same record.  */
        struct object *kin = closest_record(list, &model->image, path);
        if (kin && kin->image.bias == model->image.bias)
            return kin;
        uint32_t numbers_used = (list ? list->numbers_used : 0) + !kin;
        uint32_t serial = (list ? list->serial : 0) + 1;
        if (numbers_used > PLACE_MAX_OBJECT || serial > MAX_RECORDS)
            return NULL;
        if (!record)
            record = record_new(model, path);
        if (!record)
            return NULL;
        record->older = list;
        record->first = kin ? kin->first : record;
        record->serial = serial;
        record->number = kin ? kin->number : numbers_used;
        record->numbers_used = numbers_used;
    } while (!atomic_compare_exchange_strong(&newest, &list, record));
    return record;
}

struct object *object_table_load(const struct object *model, const char *path)
{
    struct object *record = find_or_push(model, path);
    if (record) {
        atomic_store(&record->name_hash, atomic_load(&model->name_hash));
        atomic_store(&record->loaded, true);
    }
    return record;
}
