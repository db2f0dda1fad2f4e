#include "reporter/analysis/wait_kinds.h"

#include "gmonfmt/symbols/fragment.h"
#include "reporter/model/record.h"
#include "reporter/options/options.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum trait {
    TRAIT_USER = 1,
    TRAIT_TEMPLATE, /* of a C++ library, but compiled with the user's code */
    TRAIT_SYSTEM,   /* does whatever its caller is doing */
    TRAIT_OPENMP,
    TRAIT_TBB,
    TRAIT_DEALER, /* hands out iterations or tasks, which is work */
    /* The rest hold for all that they call, but for the user's callbacks.  */
    TRAIT_MUTEX, /* takes a free lock itself, and calls another function to wait */
    TRAIT_LOCK,
    TRAIT_CONDITION,
    TRAIT_BARRIER,
    TRAIT_JOIN,
    TRAIT_MPI,
    TRAIT_TRANSPORT /* what MPI is built on */
};

struct rule {
    enum trait trait;
    const char *pattern;
};

/* The first rule that fits the name or the symbol decides.  Leading underscores do not count, so a
   mangled name begins with Z.  */
static const struct rule symbol_rules[] = {
    {TRAIT_MPI, "MPI_[A-Z]*"},
    {TRAIT_MPI, "PMPI_[A-Z]*"},
    {TRAIT_MUTEX, "pthread_mutex_*lock"},
    {TRAIT_MUTEX, "pthread_rwlock_*lock"},
    {TRAIT_MUTEX, "omp_set_*lock*"},
    {TRAIT_MUTEX, "GOMP_critical*_start"},
    {TRAIT_MUTEX, "GOMP_atomic_start"},
    {TRAIT_MUTEX, "kmpc_critical*"},
    {TRAIT_LOCK, "pthread_spin_lock"},
    {TRAIT_LOCK, "lll_lock_wait*"},
    {TRAIT_LOCK, "gomp_mutex_lock_slow"},
    {TRAIT_LOCK, "GOMP_ordered_start"},
    {TRAIT_LOCK, "kmpc_ordered"},
    {TRAIT_LOCK, "ZN3tbb*atomic_backoff*pause*"},
    {TRAIT_LOCK, "ZN3tbb*wait_on_address*"},
    {TRAIT_LOCK, "std::sys::*::lock_contended*"},
    {TRAIT_CONDITION, "pthread_cond_*wait*"},
    {TRAIT_CONDITION, "sem_*wait*"},
    {TRAIT_CONDITION, "new_sem_wait*"},
    {TRAIT_CONDITION, "ZNSt18condition_variable4wait*"},
    {TRAIT_CONDITION, "ZNSt28__atomic_futex_unsigned_base*wait*"},
    {TRAIT_CONDITION, "ZNSt8__detail15__platform_wait*"},
    {TRAIT_CONDITION, "ZSt*__atomic_wait_address*"},
    {TRAIT_CONDITION, "ZN3tbb*wait_bounded_queue_monitor*"},
    {TRAIT_CONDITION, "std::sys::*::Condvar::wait*"},
    {TRAIT_BARRIER, "pthread_barrier_wait"},
    {TRAIT_BARRIER, "ZN*St7barrierI*wait*"},
    {TRAIT_BARRIER, "ZN*St5latch*wait*"},
    {TRAIT_JOIN, "pthread_join"},
    {TRAIT_JOIN, "pthread_*join_[en][xp]"},
    {TRAIT_JOIN, "thrd_join"},
    {TRAIT_JOIN, "ZNSt6thread4joinEv"},
    {TRAIT_JOIN, "wait[34]"},
    {TRAIT_JOIN, "waitpid"},
    {TRAIT_JOIN, "waitid"},
    {TRAIT_OPENMP, "GOMP_loop*_ordered_*"},
    {TRAIT_DEALER, "GOMP_loop_*_next"},
    {TRAIT_DEALER, "GOMP_loop_*start"},
    {TRAIT_DEALER, "GOMP_sections_next"},
    {TRAIT_DEALER, "GOMP_task"},
    {TRAIT_DEALER, "gomp_iter_*"},
    {TRAIT_DEALER, "gomp_loop_*_next"},
    {TRAIT_DEALER, "kmpc_dispatch_*"},
    {TRAIT_DEALER, "kmpc_for_static_*"},
    {TRAIT_DEALER, "kmpc_omp_task"},
    {TRAIT_DEALER, "kmpc_omp_task_alloc"},
    {TRAIT_DEALER, "kmpc_global_thread_num"},
    {TRAIT_DEALER, "omp_get_*"},
    {TRAIT_DEALER, "ZN3tbb6detail2r1*allocate*"},
    {TRAIT_DEALER, "ZN3tbb6detail2r15spawn*"},
    {TRAIT_DEALER, "ZN3tbb6detail2r114execution_slot*"},
    {TRAIT_DEALER, "ZN3tbb6detail2r128is_group_execution_cancelled*"},
    /* These matter in a static program, whose libraries have no object of their own.  */
    {TRAIT_OPENMP, "GOMP_*"},
    {TRAIT_OPENMP, "gomp_*"},
    {TRAIT_OPENMP, "kmp_*"},
    {TRAIT_OPENMP, "kmpc_*"},
    {TRAIT_TBB, "ZN3tbb6detail2r1*"},
    {TRAIT_SYSTEM, "libc_start_*"},
    {TRAIT_SYSTEM, "start_thread"},
    {TRAIT_SYSTEM, "execute_native_thread_routine"},
    {TRAIT_SYSTEM, "*std::sys*::thread_start"},
    {TRAIT_SYSTEM, "clone3"},
    {TRAIT_SYSTEM, "syscall"},
    {TRAIT_SYSTEM, "sched_yield"},
    {TRAIT_SYSTEM, "nanosleep"},
    {TRAIT_SYSTEM, "clock_nanosleep"},
    {TRAIT_SYSTEM, "usleep"},
    {TRAIT_SYSTEM, "sleep"},
    {TRAIT_SYSTEM, "read"},
    {TRAIT_SYSTEM, "write"},
    {TRAIT_SYSTEM, "poll"},
    {TRAIT_SYSTEM, "epoll_wait"},
};

static const struct rule object_rules[] = {
    {TRAIT_SYSTEM, "libc.so*"},
    {TRAIT_SYSTEM, "libc-2.*"},
    {TRAIT_SYSTEM, "libm.so*"},
    {TRAIT_SYSTEM, "libm-2.*"},
    {TRAIT_SYSTEM, "libpthread[.-]*"},
    {TRAIT_SYSTEM, "ld-*.so*"},
    {TRAIT_SYSTEM, "*vdso*"},
    {TRAIT_SYSTEM, "libstdc++.so*"},
    {TRAIT_SYSTEM, "libc++.so*"},
    {TRAIT_SYSTEM, "libmcountmt*"},
    {TRAIT_OPENMP, "libgomp[.-]*"},
    {TRAIT_OPENMP, "libomp[.-]*"},
    {TRAIT_OPENMP, "libiomp5.so*"},
    {TRAIT_TBB, "libtbb[.-]*"},
    {TRAIT_MPI, "libmpi[._]*"},
    {TRAIT_MPI, "libopen_mpi.so*"},
    {TRAIT_MPI, "libmpich*"},
    {TRAIT_MPI, "libmpifort*"},
    {TRAIT_TRANSPORT, "libuc[mpst].so*"},
    {TRAIT_TRANSPORT, "libfabric.so*"},
    {TRAIT_TRANSPORT, "libpmix.so*"},
    {TRAIT_TRANSPORT, "libopen-*.so*"},
    {TRAIT_TRANSPORT, "libpsm*"},
};

/* For what neither of those has claimed.  */
static const struct rule template_rules[] = {
    {TRAIT_TEMPLATE, "std::*"},
    {TRAIT_TEMPLATE, "ZSt*"},
    {TRAIT_TEMPLATE, "ZNSt*"},
    {TRAIT_TEMPLATE, "ZNKSt*"},
    {TRAIT_TEMPLATE, "ZZNSt*"},
    {TRAIT_TEMPLATE, "ZN9__gnu_cxx*"},
    {TRAIT_TEMPLATE, "gthread_*"},
    {TRAIT_TEMPLATE, "ZL*__gthread_*"},
    {TRAIT_TEMPLATE, "tbb::*"},
    {TRAIT_TEMPLATE, "ZN3tbb*"},
    {TRAIT_TEMPLATE, "ZNK3tbb*"},
    {TRAIT_TEMPLATE, "core::ops::function::*"},
    {TRAIT_TEMPLATE, "<* as core::ops::function::Fn*>::call*"},
    {TRAIT_TEMPLATE, "<std::sys::*"},
    {TRAIT_TEMPLATE, "<std::thread::*"},
    {TRAIT_TEMPLATE, "rust_try"},
};

static enum trait look_up(const struct rule *rules, size_t count, const char *name,
                          const char *symbol)
{
    for (size_t i = 0; i < count; i++) {
        const char *pattern = rules[i].pattern;
        if (fnmatch(pattern, name, 0) == 0 || (symbol && fnmatch(pattern, symbol, 0) == 0))
            return rules[i].trait;
    }
    return TRAIT_USER;
}

static const char *bare_name(const char *name)
{
    /* glibc's debug info knows its functions by their internal aliases.  */
    if (strncmp(name, "__GI_", strlen("__GI_")) == 0)
        name += strlen("__GI_");
    return name + strspn(name, "_");
}

bool activity_awaits_events(const struct profile *profile, const struct activity *activity)
{
    static const char *const calls[] = {"epoll_wait", "epoll_pwait", "epoll_pwait2", "poll",
                                        "poll_chk",   "ppoll",       "ppoll_chk",    "select",
                                        "pselect",    "accept",      "accept4",      "libc_accept"};
    const char *name = bare_name(profile->functions[activity->call].name);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(name, calls[i]) == 0)
            return true;
    return false;
}

static enum trait find_trait(const struct profile *profile, uint32_t index)
{
    const struct function *function = &profile->functions[index];
    if (index < FUNCTION_FIRST_REAL || strcmp(function->name, "_start") == 0 ||
        strcmp(function->name, "__clone") == 0 || strstr(function->name, "@plt"))
        return TRAIT_SYSTEM;
    const char *name = bare_name(function->name);
    const char *symbol = function->symbol ? bare_name(function->symbol) : NULL;
    symbol = symbol && strcmp(symbol, name) != 0 ? symbol : NULL;
    enum trait trait = look_up(symbol_rules, COUNT_OF(symbol_rules), name, symbol);
    /* A pattern such as pthread_mutex_*lock also matches the unlock, which is no wait.  */
    if (trait == TRAIT_USER || strstr(name, "unlock"))
        trait = look_up(object_rules, COUNT_OF(object_rules),
                        profile->objects[function->object].name, NULL);
    return trait == TRAIT_USER ? look_up(template_rules, COUNT_OF(template_rules), name, symbol)
                               : trait;
}

/* Whether FUNCTION, which is of no library that we know, is the user's code that a wait has called,
   such as the operator of an MPI reduction.  It could also be a part or a plugin of the waiting
   library.  */
static bool is_callback(const struct profile *profile, const struct activity *outer,
                        const struct function *function)
{
    return function->object != outer->wait_object &&
           (profile->objects[function->object].is_program ||
            (outer->user != FUNCTION_ROOT && function->object == outer->caller_object));
}

/* The trait that a frame of FUNCTION ends up with, given the function's OWN.  */
static enum trait govern(const struct profile *profile, const struct activity *outer,
                         const struct function *function, enum trait own)
{
    bool is_users = own == TRAIT_USER || own == TRAIT_TEMPLATE;
    if (outer->trait >= TRAIT_MUTEX && is_users && is_callback(profile, outer, function))
        return own;
    if (outer->trait == TRAIT_MUTEX && own != TRAIT_MUTEX && !function->is_inline)
        return TRAIT_LOCK;
    if (outer->trait >= TRAIT_MUTEX)
        return outer->trait;
    /* A transport library is MPI's only at the root of a thread.  If the program calls it directly,
       it is ordinary work.  */
    if (own == TRAIT_TRANSPORT && !outer->is_launcher)
        return TRAIT_USER;
    if (outer->trait < TRAIT_OPENMP || own == TRAIT_MPI || own == TRAIT_DEALER)
        return own;
    /* What is inlined into a pool's library is that library's, whatever its name.  */
    return is_users && !(function->is_inline && own == TRAIT_TEMPLATE) ? own : outer->trait;
}

static enum wait_kind wait_of(enum trait trait)
{
    static const enum wait_kind kinds[] = {
        [TRAIT_OPENMP] = WAIT_OPENMP,       [TRAIT_TBB] = WAIT_TBB,
        [TRAIT_MUTEX] = WAIT_LOCK,          [TRAIT_LOCK] = WAIT_LOCK,
        [TRAIT_CONDITION] = WAIT_CONDITION, [TRAIT_BARRIER] = WAIT_BARRIER,
        [TRAIT_JOIN] = WAIT_JOIN,           [TRAIT_MPI] = WAIT_MPI,
        [TRAIT_TRANSPORT] = WAIT_NONE};
    return kinds[trait];
}

const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[WAIT_KINDS] = {[WAIT_NONE] = "",
                                                  [WAIT_OPENMP] = "OpenMP",
                                                  [WAIT_TBB] = "TBB",
                                                  [WAIT_LOCK] = "lock",
                                                  [WAIT_CONDITION] = "condition",
                                                  [WAIT_BARRIER] = "barrier",
                                                  [WAIT_JOIN] = "join",
                                                  [WAIT_MPI] = "MPI",
                                                  [WAIT_BLOCKED] = "blocked"};
    return names[kind];
}

/* Whether FUNCTION is the body of a parallel region.  Sets *IS_NAMELESS if its name does not tell
   which function holds the region, as with clang.  */
static bool is_region(const struct function *function, bool *is_nameless)
{
    size_t length;
    bool found =
        function->symbol && fragment_classify(function->symbol, &length) == FRAGMENT_REGION;
    *is_nameless = found && length == 0;
    return found && !function->is_inline;
}

static bool has_only_lone_threads(const struct profile *profile)
{
    return profile->has_stacks && !profile->options->threads.count && !profile->is_stretch &&
           profile->whole.thread_count <= profile_distinct_processes(profile);
}

static const struct activity above_roots = {.trait = TRAIT_SYSTEM, .is_launcher = true};

/* How well a frame serves as the one to blame.  */
enum {
    RANK_NONE,
    RANK_TEMPLATE,
    RANK_USER /* plus the function's ownership */
};

/* The activity of the frame NUMBER, which is of the function INDEX and lies below OUTER.  */
static struct activity step(const struct profile *profile, struct map *known,
                            const struct activity *outer, uint32_t index, uint32_t number)
{
    const struct function *function = &profile->functions[index];
    uint32_t *own = map_at(known, index, 0);
    if (!*own)
        *own = find_trait(profile, index);
    enum trait trait = govern(profile, outer, function, (enum trait)(*own));
    enum wait_kind wait = wait_of(trait);
    bool is_user = trait == TRAIT_USER, is_template = trait == TRAIT_TEMPLATE;
    /* On a worker's stack the loader puts the function that holds a region between the OpenMP
       library and the body.  Under --fold-clones that function is the body.  */
    bool is_nameless;
    bool begins_region = is_region(function, &is_nameless) || wait_kind_is_pool(outer->wait);
    unsigned rank = is_template ? RANK_TEMPLATE : RANK_NONE;
    if (is_user && !(is_nameless && outer->user != FUNCTION_ROOT))
        rank = RANK_USER + function->ownership;
    bool is_blamed = rank >= outer->rank;
    return (struct activity){
        .wait = wait,
        .spins = wait == WAIT_MPI ||
                 (wait != WAIT_NONE && trait != TRAIT_MUTEX && !has_only_lone_threads(profile)),
        .blamed = is_blamed ? number : outer->blamed,
        .user = is_blamed && rank >= RANK_USER ? index : outer->user,
        .call = is_user || outer->is_user || outer->is_launcher ? index : outer->call,
        .region = (is_user || is_template) && begins_region ? number : outer->region,
        .is_user = is_user,
        .is_template = is_template,
        .is_nameless = is_nameless,
        .is_service = trait == TRAIT_TRANSPORT,
        .is_launcher = outer->is_launcher && trait == TRAIT_SYSTEM,
        .trait = (uint8_t)trait,
        .rank = is_blamed ? (uint8_t)rank : outer->rank,
        .caller_object = is_user ? function->object : outer->caller_object,
        .wait_object = outer->trait >= TRAIT_MUTEX ? outer->wait_object : function->object,
    };
}

struct activity wait_kinds_classify_function(const struct profile *profile, uint32_t function,
                                             struct map *known)
{
    return step(profile, known, &above_roots, function, 1);
}

struct activity *wait_kinds_classify_record(const struct profile *profile,
                                            const struct record *record, struct map *known)
{
    struct activity *activities = xcalloc(record->frame_count + 1, sizeof *activities);
    activities[0] = above_roots;
    for (uint32_t number = 1; number <= record->frame_count; number++) {
        const struct record_frame *frame = &record->frames[number - 1];
        activities[number] = step(profile, known, &activities[frame->parent],
                                  profile->locations[frame->location].function, number);
    }
    return activities;
}

static const char *colour_of(const struct profile *profile, const struct node *node,
                             const struct activity *activity)
{
    /* A frame that mostly waits still uses a little CPU time going to sleep and waking.  */
    const double idle_share = 0.05;
    if (node->function < FUNCTION_FIRST_REAL || activity->is_service)
        return "other";
    bool is_library = !profile_program_of(profile, node->function);
    if ((is_library || activity->wait != WAIT_NONE) &&
        activity->work.running < idle_share * cost_seconds(node->total))
        return "waiting";
    return is_library ? "library" : "program";
}

struct activity *wait_kinds_classify(const struct profile *profile, const struct tree *tree)
{
    struct activity *activities = xcalloc(tree->count, sizeof *activities);
    struct map known = {0};
    activities[0] = above_roots;
    for (uint32_t i = 1; i < tree->count; i++)
        activities[i] =
            step(profile, &known, &activities[tree->nodes[i].parent], tree->nodes[i].function, i);
    map_fini(&known);
    for (size_t i = tree->count; i-- > 0;) {
        const struct node *node = &tree->nodes[i];
        struct activity *activity = &activities[i];
        if (!activity->spins && node->self.running > 0) {
            struct cost self = {.running = node->self.running, .samples = node->self.samples};
            cost_add(&activity->work, self);
            cost_add(&activity->work_in_region, self);
        }
        activity->colour = colour_of(profile, node, activity);
        if (i > 0)
            cost_add(&activities[node->parent].work, activity->work);
        if (activity->region != i)
            cost_add(&activities[node->parent].work_in_region, activity->work_in_region);
    }
    return activities;
}
