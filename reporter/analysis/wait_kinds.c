#include "reporter/analysis/wait_kinds.h"

#include "gmonfmt/symbols/fragment.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum trait {
    TRAIT_USER = 1,
    TRAIT_SYSTEM, /* does whatever its caller is doing */
    TRAIT_OPENMP,
    TRAIT_OPENMP_WORK, /* hands out iterations or tasks */
    TRAIT_LOCK,
    TRAIT_MPI,
    TRAIT_TRANSPORT /* what MPI is built on */
};

struct rule {
    enum trait trait;
    const char *pattern;
};

/* The first rule that fits decides.  Leading underscores do not count.  */
static const struct rule symbol_rules[] = {
    {TRAIT_MPI, "MPI_[A-Z]*"},
    {TRAIT_MPI, "PMPI_[A-Z]*"},
    {TRAIT_LOCK, "pthread_mutex_*lock"},
    {TRAIT_LOCK, "pthread_rwlock_*lock"},
    {TRAIT_LOCK, "pthread_spin_lock"},
    {TRAIT_LOCK, "pthread_cond_*wait"},
    {TRAIT_LOCK, "pthread_barrier_wait"},
    {TRAIT_LOCK, "sem_*wait"},
    {TRAIT_LOCK, "new_sem_wait*"},
    {TRAIT_LOCK, "lll_lock_wait*"},
    {TRAIT_LOCK, "omp_set_*lock*"},
    {TRAIT_LOCK, "GOMP_critical*_start"},
    {TRAIT_LOCK, "GOMP_atomic_start"},
    {TRAIT_LOCK, "gomp_mutex_lock_slow"},
    {TRAIT_LOCK, "kmpc_critical*"},
    {TRAIT_OPENMP_WORK, "GOMP_loop_*_next"},
    {TRAIT_OPENMP_WORK, "GOMP_loop_*_start"},
    {TRAIT_OPENMP_WORK, "GOMP_task"},
    {TRAIT_OPENMP_WORK, "gomp_iter_*"},
    {TRAIT_OPENMP_WORK, "kmpc_dispatch_*"},
    {TRAIT_OPENMP_WORK, "kmpc_for_static_*"},
    {TRAIT_OPENMP_WORK, "kmpc_omp_task"},
    {TRAIT_OPENMP_WORK, "kmpc_omp_task_alloc"},
    {TRAIT_OPENMP_WORK, "omp_get_*"},
    /* The rest matter in a static program, whose libraries have no object of their own.  */
    {TRAIT_OPENMP, "GOMP_*"},
    {TRAIT_OPENMP, "gomp_*"},
    {TRAIT_OPENMP, "kmp_*"},
    {TRAIT_OPENMP, "kmpc_*"},
    {TRAIT_SYSTEM, "libc_start_*"},
    {TRAIT_SYSTEM, "start_thread"},
    {TRAIT_SYSTEM, "clone3"},
    {TRAIT_SYSTEM, "syscall"},
    {TRAIT_SYSTEM, "sched_yield"},
};

static const struct rule object_rules[] = {
    {TRAIT_SYSTEM, "libc.so*"},         {TRAIT_SYSTEM, "libc-2.*"},
    {TRAIT_SYSTEM, "libpthread[.-]*"},  {TRAIT_SYSTEM, "ld-*.so*"},
    {TRAIT_SYSTEM, "*vdso*"},           {TRAIT_SYSTEM, "libstdc++.so*"},
    {TRAIT_SYSTEM, "libc++.so*"},       {TRAIT_SYSTEM, "libmcountmt*"},
    {TRAIT_OPENMP, "libgomp[.-]*"},     {TRAIT_OPENMP, "libomp[.-]*"},
    {TRAIT_OPENMP, "libiomp5.so*"},     {TRAIT_MPI, "libmpi[._]*"},
    {TRAIT_MPI, "libopen_mpi.so*"},     {TRAIT_MPI, "libmpich*"},
    {TRAIT_MPI, "libmpifort*"},         {TRAIT_TRANSPORT, "libuc[mpst].so*"},
    {TRAIT_TRANSPORT, "libfabric.so*"}, {TRAIT_TRANSPORT, "libpmix.so*"},
    {TRAIT_TRANSPORT, "libopen-*.so*"}, {TRAIT_TRANSPORT, "libpsm*"},
};

static enum trait look_up(const struct rule *rules, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(rules[i].pattern, name, 0) == 0)
            return rules[i].trait;
    return TRAIT_USER;
}

static enum trait find_trait(const struct profile *profile, uint32_t index)
{
    const struct function *function = &profile->functions[index];
    const char *name = function->name;
    if (index < FUNCTION_FIRST_REAL || strcmp(name, "_start") == 0 || strcmp(name, "__clone") == 0)
        return TRAIT_SYSTEM;
    /* glibc's debug info knows its functions by their internal aliases.  */
    if (strncmp(name, "__GI_", strlen("__GI_")) == 0)
        name += strlen("__GI_");
    name += strspn(name, "_");
    /* A pattern such as pthread_mutex_*lock also matches the unlock, which is no wait.  */
    enum trait trait = look_up(symbol_rules, COUNT_OF(symbol_rules), name);
    if (trait != TRAIT_USER && !strstr(name, "unlock"))
        return trait;
    return look_up(object_rules, COUNT_OF(object_rules), profile->objects[function->object].name);
}

/* The trait that a frame ends up with, given its function's OWN trait and the trait OUTER that its
   caller ended up with.  AFTER_LAUNCHER says that only start-up code is outside it.  */
static enum trait govern(enum trait outer, enum trait own, bool after_launcher)
{
    /* Locks and MPI never call the user back, whatever libraries they use.  */
    if (outer == TRAIT_LOCK || outer == TRAIT_MPI || outer == TRAIT_TRANSPORT)
        return outer;
    /* A transport library is MPI's only at the root of a thread.  If the program calls it directly,
       it is ordinary work.  */
    if (own == TRAIT_TRANSPORT && !after_launcher)
        own = TRAIT_USER;
    bool in_openmp = outer == TRAIT_OPENMP || outer == TRAIT_OPENMP_WORK;
    return in_openmp && own != TRAIT_USER && own != TRAIT_MPI ? outer : own;
}

static enum wait_kind wait_of(enum trait trait)
{
    static const enum wait_kind kinds[] = {[TRAIT_OPENMP] = WAIT_OPENMP,
                                           [TRAIT_LOCK] = WAIT_LOCK,
                                           [TRAIT_MPI] = WAIT_MPI,
                                           [TRAIT_TRANSPORT] = WAIT_NONE};
    return kinds[trait];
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

static void descend(const struct profile *profile, const struct tree *tree,
                    struct activity *activities)
{
    struct map known = {0};
    enum trait *traits = xcalloc(tree->count, sizeof *traits);
    traits[0] = TRAIT_SYSTEM;
    activities[0].is_launcher = true;
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        const struct activity *outer = &activities[node->parent];
        uint32_t *own = map_at(&known, node->function, 0);
        if (!*own)
            *own = find_trait(profile, node->function);
        traits[i] = govern(traits[node->parent], (enum trait)(*own), outer->is_launcher);

        bool is_user = traits[i] == TRAIT_USER;
        bool is_call = is_user || traits[node->parent] == TRAIT_USER || outer->is_launcher;
        /* On a worker's stack the loader puts the function that holds a region between the OpenMP
           library and the body.  Under --fold-clones that function is the body.  */
        bool is_nameless;
        bool begins_region = is_region(&profile->functions[node->function], &is_nameless) ||
                             outer->wait == WAIT_OPENMP;
        activities[i] = (struct activity){
            .wait = wait_of(traits[i]),
            .user = is_user && !(is_nameless && outer->user != FUNCTION_ROOT) ? node->function
                                                                              : outer->user,
            .call = is_call ? node->function : outer->call,
            .region = is_user && begins_region ? i : outer->region,
            .is_service = traits[i] == TRAIT_TRANSPORT,
            .is_launcher = outer->is_launcher && traits[i] == TRAIT_SYSTEM,
        };
    }
    free(traits);
    map_fini(&known);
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
    descend(profile, tree, activities);
    for (size_t i = tree->count; i-- > 0;) {
        const struct node *node = &tree->nodes[i];
        struct activity *activity = &activities[i];
        if (activity->wait == WAIT_NONE && node->self.running > 0) {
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
