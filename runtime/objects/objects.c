/* Keeps the table of objects in step with the loader's list, without the loader's lock.  */
#include "runtime/objects/objects.h"

#include "runtime/base/sys.h"
#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>

enum {
    MAX_LINKS = 1 << 16, /* a list that changes under us may loop */
    MAX_NAMESPACES = 64,
    SHORT_NAME = 256,
    SEARCH_REST_FACTOR = 200, /* fruitless searches get this fraction of the time */
    MAX_SEARCH_REST_US = 100000
};

/* From r_version 2 on, glibc chains one of these for each namespace of dlmopen.  */
struct namespace
{
    struct r_debug debug;
    uintptr_t next;
};

/* The only way to the list in a static glibc program, which can still dlopen.  */
extern struct r_debug static_debug __asm__("_r_debug") __attribute__((weak, visibility("default")));

static const struct object *executable;
static uintptr_t first_namespace;

/* The dynamic loader's own entry in its list, set once all entries before it are in the table.
   dlopen adds objects after it, so those up to it are permanent and need not be read again.  */
static atomic_uintptr_t loader_link;

static _Atomic uint32_t census;

/* A rest is a pause after a search that found nothing.  Each reason for searching has its own, so
   that frequent useless searches do not delay the others.  */
static struct rest {
    _Atomic uint32_t start_us, length_us;
} rest_unknown, rest_guessed, rest_stale;

static _Atomic uint32_t ambiguous_objects, unrecorded_objects;

static bool read_name(char name[PATH_MAX], uintptr_t address)
{
    return memchr(name, '\0', safe_read_some(name, address, SHORT_NAME)) ||
           memchr(name, '\0', safe_read_some(name, address, PATH_MAX));
}

/* Mark as unloaded the objects that overlap NEWCOMER.  If we missed their dlclose, the addresses
   recorded in them and not yet turned into places will be credited to NEWCOMER: count that as a
   loss.  */
static void make_room(const struct object *newcomer)
{
    struct range span = newcomer->image.span;
    for (struct object *old = object_table_newest(); old; old = old->older)
        if (old != newcomer && old->image.span.low < span.high && span.low < old->image.span.high &&
            atomic_exchange(&old->loaded, false) && !atomic_load(&old->announces))
            atomic_fetch_add(&ambiguous_objects, 1);
}

/* Whether the link at ADDRESS is still in the list and as it was, so that what was read through it
   belongs together.  The loader unlinks before it frees.  */
static bool link_holds(uintptr_t address, const struct link_map *link)
{
    struct link_map now;
    if (!safe_read(&now, address, sizeof now) || now.l_addr != link->l_addr ||
        now.l_name != link->l_name || now.l_ld != link->l_ld)
        return false;
    return !now.l_prev ||
           (safe_read(&now, (uintptr_t)now.l_prev, sizeof now) && (uintptr_t)now.l_next == address);
}

static bool name_holds(const char *name, uintptr_t address)
{
    char now[SHORT_NAME];
    size_t size = strlen(name) < sizeof now ? strlen(name) + 1 : sizeof now;
    return safe_read(now, address, size) && memcmp(now, name, size) == 0;
}

struct walk {
    uint32_t census; /* to stamp on the objects met, or 0 */
    uint32_t unrecorded;
    uintptr_t loader_bias;
    bool permanent;
};

static struct object *learn(struct walk *walk, const struct object *model, char name[PATH_MAX])
{
    object_path_resolve(name, &model->image);
    struct object *object = object_table_load(model, name);
    if (object)
        make_room(object);
    walk->unrecorded += object == NULL;
    return object;
}

static void visit_link(struct walk *walk, uintptr_t address, const struct link_map *link)
{
    struct object *object = object_table_find((uintptr_t)link->l_ld);
    if (object && object->permanent)
        return;
    char name[PATH_MAX];
    if (!link->l_ld || !read_name(name, (uintptr_t)link->l_name))
        return;
    uint32_t name_hash = (uint32_t)image_hash(name, strlen(name));
    if (!object || object->image.bias != link->l_addr ||
        atomic_load(&object->name_hash) != name_hash ||
        image_presence(&object->image) != IMAGE_PRESENT) {
        struct object model = {.permanent = walk->permanent,
                               .starts_process = link->l_addr == walk->loader_bias,
                               .name_hash = name_hash};
        if (!image_find(&model.image, link->l_addr, (uintptr_t)link->l_ld) ||
            !link_holds(address, link) || !name_holds(name, (uintptr_t)link->l_name) ||
            image_presence(&model.image) != IMAGE_PRESENT)
            return;
        object = learn(walk, &model, name);
    }
    if (object && walk->census)
        atomic_store(&object->last_census, walk->census);
}

static void walk_links(struct walk *walk, uintptr_t address)
{
    struct link_map link;
    for (int i = 0; i < MAX_LINKS && address && safe_read(&link, address, sizeof link); i++) {
        visit_link(walk, address, &link);
        if (walk->permanent && link.l_addr == walk->loader_bias) {
            walk->permanent = false;
            if (!walk->unrecorded)
                atomic_store(&loader_link, address);
        }
        address = (uintptr_t)link.l_next;
    }
}

static void walk_namespaces(uint32_t stamp)
{
    struct walk walk = {.census = stamp};
    uintptr_t address = first_namespace;
    struct namespace space;
    for (int i = 0; i < MAX_NAMESPACES && address && safe_read(&space, address, sizeof space);
         i++) {
        uintptr_t start = i == 0 ? atomic_load(&loader_link) : 0;
        walk.permanent = i == 0 && !start && executable->image.has_interpreter;
        walk.loader_bias = space.debug.r_ldbase;
        walk_links(&walk, start ? start : (uintptr_t)space.debug.r_map);
        address = space.debug.r_version >= 2 ? space.next : 0;
    }
    if (walk.unrecorded > atomic_load(&unrecorded_objects))
        atomic_store(&unrecorded_objects, walk.unrecorded);
}

void objects_discover(void)
{
    walk_namespaces(0);
}

static uint32_t now_us(void)
{
    unsigned long time[2] = {0, 0}; /* this call's timespec, whatever libc's time_t is */
    SYS(clock_gettime, CLOCK_MONOTONIC, time);
    return (uint32_t)(time[0] * 1000000 + time[1] / 1000);
}

/* The object that holds PC, if it is still loaded.  */
static struct object *present_owner(uintptr_t pc, const struct object *checked, bool *stale)
{
    struct object *object = object_table_find(pc);
    *stale = object && !object->permanent && object != checked &&
             image_presence(&object->image) != IMAGE_PRESENT;
    return *stale ? NULL : object;
}

/* Generated code is in no object, and must not cost a search with every sample.  */
static struct object *search_for(uintptr_t pc, struct rest *rest)
{
    uint32_t start = now_us();
    if (start - atomic_load(&rest->start_us) < atomic_load(&rest->length_us))
        return NULL;
    walk_namespaces(0);
    bool stale;
    struct object *object = present_owner(pc, NULL, &stale);
    if (!object) {
        uint32_t took = now_us() - start;
        atomic_store(&rest->start_us, start);
        atomic_store(&rest->length_us, took < MAX_SEARCH_REST_US / SEARCH_REST_FACTOR
                                           ? took * SEARCH_REST_FACTOR
                                           : MAX_SEARCH_REST_US);
    }
    return object;
}

const struct object *objects_find_code(uintptr_t pc, bool guessed, const struct object **checked)
{
    bool stale;
    const struct object *object = present_owner(pc, *checked, &stale);
    uint8_t byte;
    if (!object && safe_read(&byte, pc, sizeof byte))
        object = search_for(pc, stale ? &rest_stale : guessed ? &rest_guessed : &rest_unknown);
    if (object && !object->permanent)
        *checked = object;
    return object && range_holds(object->image.code, pc) ? object : NULL;
}

/* Stamp the objects that are in the loader's list.  */
static uint32_t take_census(void)
{
    uint32_t stamp = atomic_fetch_add(&census, 1) + 1;
    walk_namespaces(stamp);
    return stamp;
}

static bool has_left(const struct object *object, uint32_t stamp)
{
    if (object->permanent || !atomic_load(&object->loaded))
        return false;
    /* A walk misses objects when the list changes under it, so absence from it proves nothing.  */
    return atomic_load(&object->last_census) != stamp &&
           image_presence(&object->image) != IMAGE_PRESENT;
}

bool objects_any_unloaded(void)
{
    uint32_t stamp = take_census();
    for (const struct object *object = object_table_newest(); object; object = object->older)
        if (has_left(object, stamp))
            return true;
    return false;
}

void objects_forget_unloaded(uintptr_t leaving)
{
    uint32_t stamp = take_census();
    for (struct object *object = object_table_newest(); object; object = object->older)
        if (has_left(object, stamp))
            atomic_store(&object->loaded, false);
    struct object *object = leaving ? object_table_find(leaving) : NULL;
    if (object && !object->permanent) {
        /* It stays in the loader's list a little longer, where a sample may find it again.  */
        atomic_store(&object->announces, true);
        atomic_store(&object->loaded, false);
    }
    atomic_store(&rest_unknown.length_us, 0);
}

place_t objects_place(uintptr_t address)
{
    struct object *object = object_table_find(address);
    if (!object)
        return place_make(PLACE_NO_OBJECT, address);
    if ((object->fileless || !object->image.build_id_size) &&
        !atomic_load_explicit(&object->placed, memory_order_relaxed))
        atomic_store_explicit(&object->placed, true, memory_order_relaxed);
    return place_make(object->number, address - object->image.bias);
}

void objects_add_losses(uint64_t losses[LOSS_KINDS])
{
    losses[LOSS_OBJECTS] += atomic_load(&unrecorded_objects);
    losses[LOSS_AMBIGUOUS_OBJECTS] += atomic_load(&ambiguous_objects);
}

const struct object *objects_executable(void)
{
    return executable;
}

const char *objects_executable_path(void)
{
    return executable->path;
}

static int keep_first(struct dl_phdr_info *info, size_t size, void *first)
{
    memcpy(first, info, size < sizeof *info ? size : sizeof *info);
    return 1;
}

static uintptr_t header_address(const struct dl_phdr_info *info)
{
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++)
        if (at->p_type == PT_LOAD)
            return info->dlpi_addr + at->p_vaddr - at->p_offset;
    return 0;
}

static void load_executable(void)
{
    struct dl_phdr_info info = {0};
    struct object model = {.permanent = true, .starts_process = true};
    dl_iterate_phdr(keep_first, &info);
    image_read(&model.image, header_address(&info));

    char path[PATH_MAX];
    bool run_by_hand = model.image.has_interpreter && !getauxval(AT_BASE);
    if (run_by_hand || !object_path_from_link(path, "/proc/self/exe")) {
        if (!read_name(path,
                       run_by_hand ? (uintptr_t)program_invocation_name : getauxval(AT_EXECFN)))
            path[0] = '\0';
        object_path_resolve(path, &model.image);
    }
    executable = object_table_load(&model, path);
}

static uintptr_t find_first_namespace(void)
{
    for (const ElfW(Dyn) *at = (const void *)executable->image.dynamic; at && at->d_tag; at++)
        if (at->d_tag == DT_DEBUG && at->d_un.d_ptr)
            return at->d_un.d_ptr;
    return (uintptr_t)&static_debug;
}

void objects_init(void)
{
    object_path_init();
    load_executable();
    first_namespace = find_first_namespace();
    struct object vdso = {.permanent = true, .fileless = true};
    if (image_read(&vdso.image, getauxval(AT_SYSINFO_EHDR)))
        object_table_load(&vdso, "[vdso]");
}

void objects_after_fork(void)
{
    atomic_store(&ambiguous_objects, 0);
}
