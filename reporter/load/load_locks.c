#include "reporter/load/load_locks.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* libc's own frames, from the system call to the function that the program called.  */
    MOST_LIBRARY_FRAMES = 6,
    /* In bytes.  A variable no larger that begins with its lock is name enough.  */
    LARGEST_LOCK = 64
};

/* What a name on a waiter's stack says.  */
enum sign {
    SIGN_NONE,
    SIGN_MUTEX,
    SIGN_RWLOCK,
    SIGN_LOCK,  /* of some kind, which a caller may tell */
    SIGN_EVENT, /* no lock */
    SIGN_POOL,  /* a runtime whose futexes are for idle workers, but for libgomp's locks */
    SIGN_LIBC
};

struct rule {
    enum sign sign;
    const char *pattern;
};

/* By symbol, with room for glibc's aliases and versions.  */
static const struct rule function_rules[] = {
    {SIGN_MUTEX, "*pthread_mutex_*lock*"},
    {SIGN_RWLOCK, "*pthread_rwlock_*lock*"},
    {SIGN_RWLOCK, "_*RwLock*_contended*"},
    {SIGN_MUTEX, "_*Mutex*lock_contended*"},
    {SIGN_LOCK, "*lll_lock_wait*"},
    {SIGN_LOCK, "__lock"},
    {SIGN_LOCK, "__lockfile"},
    {SIGN_EVENT, "*pthread_cond_*wait*"},
    {SIGN_EVENT, "*pthread_barrier_wait*"},
    {SIGN_EVENT, "*pthread_*join*"},
    {SIGN_EVENT, "*pthread_once*"},
    {SIGN_EVENT, "sem_*wait*"},
    {SIGN_EVENT, "__*sem_*wait*"},
    {SIGN_EVENT, "_ZNSt*atomic_futex_unsigned*"}, /* std::future */
    {SIGN_EVENT, "_Z*St*latch*"},
    {SIGN_EVENT, "_Z*St*barrier*"},
    {SIGN_EVENT, "_Z*St*semaphore*"},
    {SIGN_EVENT, "_*Condvar*wait*"},
    {SIGN_EVENT, "_*std*thread*park*"},
    {SIGN_EVENT, "runtime.futex*"}, /* Go's idle threads */
};

/* For the function that makes the futex call, by symbol and then by object.  */
static const struct rule caller_rules[] = {
    {SIGN_POOL, "gomp_*"},   {SIGN_POOL, "GOMP_*"},      {SIGN_POOL, "_ZN3tbb*"},
    {SIGN_POOL, "libgomp*"}, {SIGN_POOL, "libtbb[.-]*"}, {SIGN_LIBC, "libc.so*"},
    {SIGN_LIBC, "libc-2.*"}, {SIGN_LIBC, "ld-musl-*"},   {SIGN_LIBC, "libpthread[.-]*"},
};

static enum sign look_up(const struct rule *rules, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(rules[i].pattern, name, 0) == 0)
            return rules[i].sign;
    return SIGN_NONE;
}

static const char *symbol_at(struct run *run, const struct companion_node *node)
{
    const struct symbol *symbol = run_symbol(run, node->place);
    return symbol ? symbol->name : "";
}

static const struct companion_node *parent_of(const struct companion_thread *thread,
                                              const struct companion_node *node)
{
    return node->parent ? &thread->nodes[node->parent - 1] : NULL;
}

static bool is_syscall(struct run *run, const struct companion_node *node)
{
    return strcmp(symbol_at(run, node), "syscall") == 0;
}

static enum sign read_stack(struct run *run, const struct companion_thread *thread,
                            const struct companion_node *leaf)
{
    bool is_lock = false;
    const struct companion_node *node = leaf;
    for (int depth = 0; node && depth < MOST_LIBRARY_FRAMES; depth++) {
        enum sign sign = look_up(function_rules, COUNT_OF(function_rules), symbol_at(run, node));
        if (sign && sign != SIGN_LOCK && !(is_lock && sign == SIGN_EVENT))
            return sign;
        is_lock |= sign == SIGN_LOCK;
        node = parent_of(thread, node);
    }
    if (is_lock)
        return SIGN_LOCK;
    node = leaf->parent && is_syscall(run, leaf) ? parent_of(thread, leaf) : leaf;
    enum sign sign = look_up(caller_rules, COUNT_OF(caller_rules), symbol_at(run, node));
    const struct object *objects = run->loader->profile->objects;
    return sign ? sign
                : look_up(caller_rules, COUNT_OF(caller_rules),
                          objects[run_module(run, node->place)->object].name);
}

/* False if a wait with SIGN on a futex that was SEEN so is no wait for a lock.  */
static bool judge(enum companion_lock_kind seen, enum sign sign, enum lock_kind *kind)
{
    /* A mutex that was seen with its owner is one even inside a condition wait, which ends by
       taking it again.  */
    if (seen == FUTEX_MUTEX || sign == SIGN_MUTEX)
        *kind = LOCK_MUTEX;
    else if (sign == SIGN_RWLOCK || (seen == FUTEX_RWLOCK && sign != SIGN_EVENT))
        *kind = LOCK_RWLOCK;
    else if (sign == SIGN_LOCK || (sign == SIGN_LIBC && seen == FUTEX_LOCKED) ||
             (sign == SIGN_POOL && seen == FUTEX_LOCKED_NEGATIVE))
        *kind = LOCK_OTHER;
    else if (sign == SIGN_NONE)
        *kind = LOCK_FUTEX;
    else
        return false;
    return true;
}

static void name_lock(struct run *run, struct lock *lock, const struct companion_lock *seen)
{
    struct profile *profile = run->loader->profile;
    if (place_object(seen->first) == PLACE_NO_OBJECT ||
        place_object(seen->first) != place_object(seen->last))
        return;
    struct module *module = run_module(run, seen->first);
    const struct variable *variable =
        variables_find(&run->loader->variables, module, place_address(seen->first));
    if (!variable || place_address(seen->last) - variable->address >= variable->size)
        return;
    uint64_t offset = place_address(seen->first) - variable->address;
    lock->object = module->object;
    lock->symbol =
        string_set_take(&profile->strings, variable_name(variable, profile->options->no_demangle));
    if (lock->address && (offset || variable->size > LARGEST_LOCK))
        lock->member = string_set_take(
            &profile->strings,
            dwarf_member(module->lines_only ? NULL : module->dwarf, variable->address, offset));
}

/* The profile's number for the process's lock NUMBER; 0 if the file has no such lock.  */
static uint32_t enter_lock(struct run *run, uint32_t number)
{
    struct profile *profile = run->loader->profile;
    if (!number || number > run->locks.size / sizeof(struct companion_lock))
        return 0;
    uint32_t *entered = map_at(&run->lock_numbers, number, 0);
    if (!*entered) {
        const struct companion_lock *seen =
            (const struct companion_lock *)run->locks.data + (number - 1);
        struct lock lock = {.kind = LOCK_FUTEX, .member = "", .address = seen->address};
        name_lock(run, &lock, seen);
        *APPEND(profile->locks, profile->lock_count) = lock;
        *entered = (uint32_t)profile->lock_count;
    }
    return *entered;
}

/* The profile's number for the lock that NODE waits for, or 0.  */
static uint32_t awaited_lock(struct run *run, const struct companion_thread *thread,
                             const struct companion_node *node)
{
    const struct companion_lock *seen = (const struct companion_lock *)run->locks.data;
    enum lock_kind kind;
    if (!node->lock || node->lock > run->locks.size / sizeof *seen ||
        !judge(seen[node->lock - 1].kind, read_stack(run, thread, node), &kind))
        return 0;
    uint32_t number = enter_lock(run, node->lock);
    struct lock *lock = &run->loader->profile->locks[number - 1];
    lock->kind = kind < lock->kind ? kind : lock->kind;
    return number;
}

static void load_waits(struct run *run, struct record *record,
                       const struct companion_thread *thread, struct loaded_node *loaded)
{
    for (size_t i = 0; i < thread->node_count; i++) {
        struct loaded_node *own = &loaded[i];
        if (thread->nodes[i].kind == NODE_WAITING && own->frame)
            own->lock = awaited_lock(run, thread, &thread->nodes[i]);
        if (own->lock)
            record_add_lock(record, (struct record_lock){own->frame, own->lock, own->cost, 0, 0});
    }
}

static void add_blame(struct run *run, struct record *record, uint32_t frame, uint32_t number,
                      double seconds, double samples)
{
    uint32_t lock = enter_lock(run, number);
    if (lock && seconds > 0)
        record_add_lock(
            record, (struct record_lock){
                        .frame = frame, .lock = lock, .blame = seconds, .holder_samples = samples});
}

static double share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 1;
}

void load_locks(struct run *run, struct record *record, const struct companion_thread *thread,
                const struct companion_thread *whole, struct loaded_node *loaded)
{
    if (!run->locks.size)
        return;
    load_waits(run, record, thread, loaded);
    /* Blame has no times.  A stretch has the share of it that it has of the holder's samples.  */
    for (size_t i = 0; i < thread->blame_count; i++) {
        const struct companion_blame *it = &thread->blames[i];
        double share = it->node ? share_of(thread->nodes[it->node - 1].samples,
                                           whole->nodes[it->node - 1].samples)
                                : share_of(thread->elapsed_ns, whole->elapsed_ns);
        uint32_t frame = it->node ? loaded[it->node - 1].stack : 0;
        add_blame(run, record, frame, it->lock, seconds_of(it->ns) * share,
                  (double)it->samples * share);
    }
}

void load_unknown_holder(struct run *run, struct record *record,
                         const struct companion_thread *thread)
{
    for (size_t i = 0; i < thread->blame_count; i++)
        add_blame(run, record, 0, thread->blames[i].lock, seconds_of(thread->blames[i].ns), 0);
}
