#include "runtime/process/copies.h"

#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/base/thread_locals.h"
#include "runtime/count/counter.h"
#include "runtime/objects/objects.h"
#include "runtime/process/control.h"
#include "runtime/process/lifecycle.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

static const struct copy *_Atomic leader;
static bool in_plugin;

static const struct copy *current_leader(void)
{
    return leader;
}

static void add_arc(void *unused, const struct raw_arc *arc)
{
    (void)unused;
    if (state_recording())
        counter_add_stray(arc);
}

static long dump(const char *path)
{
    return control_dump(path, false);
}

__attribute__((used)) static const struct copy this_copy = {
    .size = sizeof this_copy,
    .start = copies_start,
    .leader = current_leader,
    .hooks = hook_entries,
    .add_arc = add_arc,
    .object_loaded = objects_discover,
    .object_leaving = control_unloaded,
    .record = control_record,
    .reset = control_reset,
    .dump = dump,
    .reopen = control_reopen,
    .cleanup = lifecycle_cleanup,
};

/* An ELF note leads to each copy, whatever its object exports.  */
__asm__(".pushsection .note.mcountmt, \"a\", %note\n"
        ".balign 4\n"
        ".long 9, 4, 1\n"
        ".asciz \"mcountmt\"\n"
        ".balign 4\n"
        ".long this_copy - .\n"
        ".popsection");

struct search {
    size_t objects;
    const struct copy *first;
    const struct copy *settled; /* the first that knows its leader */
    bool in_executable;         /* of this copy */
    const char *path;           /* of this copy's object */
    bool has_tls_block;         /* the loader knows where that has this thread's variables */
    bool before_vdso;           /* in the loader's list */
};

static void consider(struct search *search, const struct copy *copy,
                     const struct dl_phdr_info *object)
{
    if (!search->first)
        search->first = copy;
    if (copy == &this_copy) {
        search->in_executable = search->objects == 0;
        search->path = object->dlpi_name;
        search->has_tls_block = object->dlpi_tls_data != NULL;
    }
    if (!search->settled && copy->leader())
        search->settled = copy;
}

static void search_notes(struct search *search, const struct dl_phdr_info *object,
                         const ElfW(Phdr) * segment)
{
    size_t slack = segment->p_align == 8 ? 7 : 3;
    const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t contents = (at + sizeof *note + note->n_namesz + slack) & ~slack;
        at = (contents + note->n_descsz + slack) & ~slack;
        if (at <= segment->p_memsz && note->n_namesz == sizeof "mcountmt" && note->n_type == 1 &&
            memcmp(note + 1, "mcountmt", sizeof "mcountmt") == 0) {
            int32_t distance = *(const int32_t *)(notes + contents);
            consider(search, (const struct copy *)(notes + contents + distance), object);
        }
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            search_notes(search, object, &object->dlpi_phdr[i]);
    uintptr_t vdso = getauxval(AT_SYSINFO_EHDR);
    if (vdso && (uintptr_t)object->dlpi_phdr - vdso == sizeof(ElfW(Ehdr)))
        search->before_vdso = search->path != NULL;
    search->objects++;
    return 0;
}

static struct search find_copies(void)
{
    struct search search = {0};
    dl_iterate_phdr(search_object, &search);
    return search;
}

/* Whether this copy's object may have been opened with dlopen, and so may be closed.  It cannot
   have been if its wrappers are the ones that the process uses.  */
static bool is_plugin(const struct search *search)
{
    return !search->in_executable && search->path &&
           !state_is_runtime_code((uintptr_t)real_libc_lookup(RTLD_DEFAULT, "_Exit"));
}

/* Timers and handlers must outlive a plugin, so it hands the job to the preload library, whose
   constructor takes charge.  Where that is missing, the plugin stays loaded instead.  */
static void hand_over_or_stay_loaded(const char *path)
{
    void *(*open_object)(const char *, int) =
        (void *(*)(const char *, int))real_libc_lookup(RTLD_DEFAULT, "dlopen");
    if (!open_object)
        return;
    if (strcmp(path, PRELOAD_PATH) != 0 && open_object(PRELOAD_PATH, RTLD_NOW | RTLD_NODELETE))
        return;
    open_object(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* Whether this copy's thread-local variables lie at one offset from every thread's pointer.  */
static bool has_static_tls(void)
{
    struct search search = find_copies();
    if (!in_plugin || strcmp(search.path, PRELOAD_PATH) == 0)
        return true;
#ifdef __GLIBC__
    /* So do those of a library that came with the program, and those of a plugin that reaches them
       by TLS descriptors, while there is room.  Any others get a block at their first use.  */
    if (search.has_tls_block)
        return true;
    struct thread_locals *volatile used = thread_locals_look_up();
    return used && !find_copies().has_tls_block;
#else
    /* musl has none for plugins, and lists the vDSO after all that came with the program.  */
    return search.before_vdso;
#endif
}

/* The first copy in the loader's order decides.  If it is itself in the middle of deciding, it
   answers NULL and this copy goes on.  */
static const struct copy *choose_leader(void)
{
    struct search search = find_copies();
    in_plugin = is_plugin(&search);
    if (!search.settled && search.first && search.first != &this_copy) {
        const struct copy *chosen = search.first->start();
        if (chosen)
            return chosen;
    }
    if (!search.settled && in_plugin) {
        hand_over_or_stay_loaded(search.path);
        search = find_copies();
    }
    return search.settled ? search.settled->leader() : &this_copy;
}

static void follow(const struct copy *chosen)
{
    counter_forward(chosen->hooks);
    chosen->object_loaded();
    counter_take_strays(chosen->add_arc, NULL);
}

const struct copy *copies_start(void)
{
    static atomic_bool begun;
    lifecycle_notice_fork();
    if (begun || atomic_exchange(&begun, true))
        return leader;
    int saved_errno = errno;
    real_libc();
    const struct copy *chosen = choose_leader();
    leader = chosen;
    if (chosen == &this_copy)
        lifecycle_begin(has_static_tls());
    else
        follow(chosen);
    errno = saved_errno;
    return chosen;
}

static void on_load(void)
{
    if (copies_start() == &this_copy)
        lifecycle_watch_for_exit();
}

static void on_unload(void)
{
    const struct copy *chosen = leader;
    if (chosen == &this_copy)
        lifecycle_end_after_destructors();
    else if (chosen && in_plugin)
        chosen->object_leaving((uintptr_t)runtime_text_start);
}

/* Before every constructor of this object and after every destructor.  The priority is one that
   the attribute keeps for the implementation.  */
__attribute__((used,
               section(".init_array.00000"))) static void (*const constructor)(void) = on_load;
__attribute__((used,
               section(".fini_array.00000"))) static void (*const destructor)(void) = on_unload;
