#include "reporter/load/idle.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* libc's own frames, from the system call to the function that the program called.  */
    MOST_LIBRARY_FRAMES = 4,
    /* One thread that waits for the others is no crowd.  */
    LEAST_IDLE_THREADS = 2,
    /* With less than this left, the waits are all that there is to see.  */
    LEAST_OTHER_PERIODS = 25
};

/* Of a thread's life, for it to be idle; and of the profile, for idle threads to bury the rest.  */
static const double idle_share = 0.95, burying_share = 0.25;

struct idle_wait {
    uint32_t frame; /* in the whole's record, or with LOAD_THREADS in its thread's */
    uint32_t thread, process;
    struct cost cost;
};

/* A thread in one of these has something to do, and is kept from it.  */
static const char *const transfers[] = {
    "read",    "readv",    "pread*",    "read_nocancel", "write",     "writev",
    "pwrite*", "recv",     "recvfrom",  "recv*msg",      "send",      "write_nocancel",
    "sendto",  "send*msg", "sendfile*", "splice",        "connect",   "copy_file_range",
    "open",    "open64",   "openat*",   "fsync",         "fdatasync", "msync",
    "flock",   "fcntl*",   "wait[34]",  "waitpid",       "waitid"};

static bool is_transfer(const char *symbol)
{
    /* glibc's debug info knows its functions by their internal aliases.  */
    static const char *const prefixes[] = {"GI_", "libc_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        symbol += strspn(symbol, "_");
        symbol += strncmp(symbol, prefixes[i], strlen(prefixes[i])) ? 0 : strlen(prefixes[i]);
    }
    for (size_t i = 0; i < COUNT_OF(transfers); i++)
        if (fnmatch(transfers[i], symbol, 0) == 0)
            return true;
    return false;
}

static bool is_idle_wait(struct run *run, const struct companion_thread *thread,
                         const struct loaded_node *loaded, uint32_t number)
{
    const struct loaded_node *own = &loaded[number - 1];
    if (!own->frame || own->cost.waiting <= 0 ||
        (own->lock && run->loader->profile->locks[own->lock - 1].kind != LOCK_FUTEX))
        return false;
    for (int depth = 0; number && depth < MOST_LIBRARY_FRAMES; depth++) {
        const struct symbol *symbol = run_symbol(run, thread->nodes[number - 1].place);
        if (symbol && is_transfer(symbol->name))
            return false;
        number = thread->nodes[number - 1].parent;
    }
    return true;
}

void idle_judge(struct run *run, struct part *part, const struct companion_thread *thread,
                const struct loaded_node *loaded)
{
    struct loader *loader = run->loader;
    size_t before = loader->idle_wait_count;
    double seconds = 0;
    /* Being slow to get a CPU after each wake-up does not make a thread busy.  */
    double life = cost_seconds(part->cost) - part->cost.ready;
    if (life <= 0 || part->cost.waiting < idle_share * life)
        return;
    struct map frames = {0};
    for (uint32_t i = 0; i < thread->node_count; i++) {
        /* Time ready after a wake-up has a later node than the wait.  */
        if (is_idle_wait(run, thread, loaded, i + 1) ||
            (loaded[i].cost.ready > 0 && map_get(&frames, loaded[i].frame, 0))) {
            *map_at(&frames, loaded[i].frame, 0) = true;
            seconds += loaded[i].cost.waiting;
            *APPEND(loader->idle_waits, loader->idle_wait_count) =
                (struct idle_wait){loaded[i].frame, (uint32_t)loader->profile->thread_count,
                                   part->process, loaded[i].cost};
        }
    }
    map_fini(&frames);
    part->is_idle = seconds >= idle_share * life;
    if (part->is_idle && loader->flags & LOAD_IDLE_APART)
        loader->idle_thread_count += part->thread_count;
    else
        loader->idle_wait_count = before;
}

/* Take PART out of *WHOLE, and leave no trace of rounding.  */
static void deduct(struct cost *whole, struct cost part)
{
    const double nanosecond = 1e-9;
    *whole = cost_less(*whole, part);
    if (whole->waiting < nanosecond)
        whole->waiting = 0;
    if (whole->ready < nanosecond)
        whole->ready = 0;
}

/* Turn the waits' frames, which are their threads', into those of RECORD.  */
static void renumber_waits(struct loader *loader, struct record *record)
{
    struct idle_wait *waits = loader->idle_waits;
    for (size_t i = 0; i < loader->idle_wait_count;) {
        uint32_t thread = waits[i].thread;
        uint32_t *numbers = record_add_frames(record, &loader->profile->threads[thread].record);
        for (; i < loader->idle_wait_count && waits[i].thread == thread; i++)
            waits[i].frame = numbers[waits[i].frame];
        free(numbers);
    }
}

void idle_set_apart(struct loader *loader)
{
    struct profile *profile = loader->profile;
    struct part *whole = &profile->whole, *idle = &profile->idle;
    struct cost sum = {0};
    for (size_t i = 0; i < loader->idle_wait_count; i++)
        cost_add(&sum, loader->idle_waits[i].cost);
    double all = cost_seconds(whole->cost), apart = cost_seconds(sum);
    if (loader->idle_thread_count < LEAST_IDLE_THREADS || apart < burying_share * all ||
        all - apart < LEAST_OTHER_PERIODS * profile->period_seconds)
        return;

    /* The frames get the same numbers in both records.  */
    free(record_add_frames(&idle->record, &whole->record));
    if (loader->flags & LOAD_THREADS)
        renumber_waits(loader, &idle->record);
    record_seal(&idle->record);
    for (size_t i = 0; i < loader->idle_wait_count; i++) {
        const struct idle_wait *wait = &loader->idle_waits[i];
        record_charge(&idle->record, wait->frame, wait->cost);
        deduct(&whole->record.frames[wait->frame - 1].self, wait->cost);
        if (!(loader->flags & LOAD_PROCESSES))
            deduct(&profile->processes[wait->process].cost, wait->cost);
        if (wait->cost.samples) {
            profile->weights -= wait->cost.waiting;
            profile->squared_weights -=
                wait->cost.waiting * wait->cost.waiting / (double)wait->cost.samples;
        }
    }
    deduct(&whole->cost, sum);
    idle->cost = sum;
    idle->thread_count = loader->idle_thread_count;
}
