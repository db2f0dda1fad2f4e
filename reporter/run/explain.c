#include "reporter/run/explain.h"

#include "gmonfmt/companion/spool.h"
#include "reporter/util/alloc.h"
#include "reporter/util/mapped.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_NAMED = 5
};

/* Less than this shows as next to nothing.  */
#define LEAST_SECONDS 0.02
/* A process cannot record its own end, in which the kernel takes back its memory.  */
#define ENDING_SECONDS 0.002
#define ENDING_SHARE 0.03

#define UNKNOWN_CAUSES                                                                             \
    "it was killed, lost LD_PRELOAD or " SPOOL_VARIABLE ", or ended by a raw system call"

struct inquiry {
    struct string_set *notes;
    const struct launch *launch;
    const struct spool *spool;
    struct map last_images; /* by process ID */
};

static void add_note(struct inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2, 3);
static void add_note(struct inquiry *inquiry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_set_take(inquiry->notes, xvformat(format, arguments));
    va_end(arguments);
}

static const struct companion_process *last_image(const struct inquiry *inquiry, uint32_t pid)
{
    uint32_t number = map_get(&inquiry->last_images, pid, 0);
    return number ? &inquiry->spool->items[number - 1].process : NULL;
}

static bool is_complete(const struct inquiry *inquiry, uint32_t pid)
{
    const struct companion_process *last = last_image(inquiry, pid);
    return last && (last->ending == ENDING_EXIT || last->ending == ENDING_SIGNAL);
}

static bool could_not_write(const struct inquiry *inquiry, uint32_t pid)
{
    for (size_t i = 0; i < inquiry->spool->failure_count; i++)
        if (inquiry->spool->failures[i].pid == pid)
            return true;
    return false;
}

static bool has_loader(const struct elf_file *elf)
{
    struct elf_segment segment;
    for (uint32_t i = 0; elf_segment(elf, i, &segment); i++)
        if (segment.type == PT_INTERP)
            return true;
    return false;
}

/* Why the program at PATH cannot take part in a run, or NULL.  */
static const char *obstacle(const char *path)
{
    struct stat status;
    if (!strchr(path, '/') || stat(path, &status) != 0)
        return NULL;
    if ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
        (status.st_mode & S_ISGID && status.st_gid != getgid()))
        return "a setuid or setgid program takes no preloaded runtime";
    struct mapped_elf file;
    if (mapped_elf_init(&file, path))
        return NULL;
    const char *cause = NULL;
    if (memmem(file.bytes.data, file.bytes.size, SPOOL_VARIABLE, sizeof SPOOL_VARIABLE))
        cause = NULL; /* it has a runtime of its own */
    else if (!has_loader(&file.elf))
        cause = "a static program takes no preloaded runtime, so link it with -lmcountmt";
    else if (file.elf.pointer_size != sizeof(void *))
        cause = "the preloaded runtime is for another word size, so link it with -lmcountmt";
    mapped_elf_fini(&file);
    return cause;
}

/* The same for a command as it was typed.  */
static const char *obstacle_of_command(const char *name)
{
    const char *list = strchr(name, '/') ? NULL : getenv("PATH");
    for (const char *at = list; at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL) {
        int length = (int)strcspn(at, ":");
        char *path = xformat("%.*s/%s", length ? length : 1, length ? at : ".", name);
        bool is_found = access(path, X_OK) == 0;
        const char *cause = is_found ? obstacle(path) : NULL;
        free(path);
        if (is_found)
            return cause;
    }
    return obstacle(name);
}

static const struct sighting *find_sighting(const struct watch *watch, uint32_t pid)
{
    for (size_t i = 0; i < watch->count; i++)
        if (watch->items[i].pid == pid)
            return &watch->items[i];
    return NULL;
}

static void explain_command(struct inquiry *inquiry)
{
    const struct launch *launch = inquiry->launch;
    const char *name = launch->program;
    int code = WIFEXITED(launch->status) ? WEXITSTATUS(launch->status) : 0;
    const struct companion_process *last = last_image(inquiry, launch->pid);
    if (!inquiry->spool->count && !inquiry->spool->failure_count && code == STATUS_NOT_RUN) {
        add_note(inquiry, "%s: did not start, so there is no profile", name);
        return;
    }
    if (code)
        add_note(inquiry, "%s: exited with status %d", name, code);
    if (is_complete(inquiry, launch->pid) || could_not_write(inquiry, launch->pid))
        return;
    const struct sighting *sighting = find_sighting(&launch->watch, launch->pid);
    const char *cause = last ? NULL : obstacle_of_command(name);
    bool became_another = last && last->ending == ENDING_EXEC;
    if (became_another && sighting)
        cause = obstacle(sighting->program);
    if (cause)
        add_note(inquiry, "%s: left no profile; %s", became_another ? sighting->program : name,
                 cause);
    else if (WIFSIGNALED(launch->status) && last && !became_another)
        add_note(inquiry, "%s: %s, after its last snapshot", name,
                 strsignal(WTERMSIG(launch->status)));
    else if (WIFSIGNALED(launch->status))
        add_note(inquiry, "%s: %s, before it wrote a profile; MCOUNTMT_FLUSH=1 writes one a second",
                 name, strsignal(WTERMSIG(launch->status)));
    else if (became_another)
        add_note(inquiry, "%s: called exec, and the program that followed left no profile", name);
    else if (!last && !inquiry->spool->unreadable)
        add_note(inquiry,
                 "%s: left no profile; it never loaded the runtime, or ended by a raw "
                 "system call",
                 name);
}

static void explain_failures(struct inquiry *inquiry)
{
    const struct spool *spool = inquiry->spool;
    struct map counted = {0};
    int error = 0;
    for (size_t i = 0; i < spool->failure_count; i++) {
        if (!is_complete(inquiry, spool->failures[i].pid)) {
            *map_at(&counted, spool->failures[i].pid, 0) = 1;
            error = spool->failures[i].error;
        }
    }
    if (counted.count)
        add_note(inquiry, "%s: %s, so %zu %s left no profile%s", spool->base, strerror(error),
                 counted.count, counted.count == 1 ? "process" : "processes",
                 error == ENOSPC || error == EDQUOT ? "; set TMPDIR to a directory with room"
                 : error == EFBIG                   ? "; raise ulimit -f"
                                                    : "");
    if (spool->unreadable)
        add_note(inquiry, "%s: %zu of the run's files could not be read, and are left out",
                 spool->base, spool->unreadable);
    map_fini(&counted);
}

/* The time that the processes of one program are known to have used beyond their images.  */
struct absentee {
    const char *program;
    bool running;
    double seconds;
};

static int by_seconds(const void *left, const void *right)
{
    const struct absentee *a = left, *b = right;
    return COMPARE(b->seconds, a->seconds);
}

/* ABSENTEES has room for one for each sighting.  */
static size_t find_absentees(const struct inquiry *inquiry, struct absentee *absentees)
{
    const struct watch *watch = &inquiry->launch->watch;
    struct map index = {0};
    size_t count = 0;
    for (size_t i = 0; i < watch->count; i++) {
        const struct sighting *seen = &watch->items[i];
        if (is_complete(inquiry, seen->pid) || could_not_write(inquiry, seen->pid) ||
            seen->pid == inquiry->launch->pid)
            continue;
        uint32_t *number = map_at(&index, (uintptr_t)seen->program, seen->running);
        if (!*number) {
            absentees[count++] = (struct absentee){seen->program, seen->running, 0};
            *number = (uint32_t)count;
        }
        const struct companion_process *last = last_image(inquiry, seen->pid);
        double seconds = seen->seconds - (last ? (double)last->lifetime_cpu_ns / 1e9 : 0);
        absentees[*number - 1].seconds += seconds > 0 ? seconds : 0;
    }
    map_fini(&index);
    array_sort(absentees, count, sizeof *absentees, by_seconds);
    return count;
}

/* Returns the seconds that it has told of.  */
static double explain_absentees(struct inquiry *inquiry)
{
    struct absentee *absentees = xcalloc(inquiry->launch->watch.count, sizeof *absentees);
    size_t count = find_absentees(inquiry, absentees), named = 0;
    double told = 0;
    for (size_t i = 0; i < count && named < MOST_NAMED; i++) {
        const struct absentee *absent = &absentees[i];
        if (!absent->running && absent->seconds < LEAST_SECONDS)
            continue;
        const char *cause = obstacle(absent->program);
        if (absent->running)
            add_note(inquiry, "%s: still running, so its %.2f s of CPU time so far are left out",
                     absent->program, absent->seconds);
        else
            add_note(inquiry, "%s: left no profile of at least %.2f s; %s", absent->program,
                     absent->seconds, cause ? cause : UNKNOWN_CAUSES);
        told += absent->seconds;
        named++;
    }
    free(absentees);
    return told;
}

static void explain_total(struct inquiry *inquiry, double told)
{
    const struct watch *watch = &inquiry->launch->watch;
    double total = inquiry->launch->cpu_seconds;
    for (size_t i = 0; i < watch->count; i++)
        if (watch->items[i].running)
            total += watch->items[i].seconds + watch->items[i].reaped_seconds;
    double unseen = total;
    for (size_t i = 0; i < inquiry->spool->count; i++)
        unseen -= (double)inquiry->spool->items[i].seen_ns / 1e9;
    double usual = ENDING_SECONDS * (double)inquiry->spool->count + ENDING_SHARE * total;
    bool has_cause = told >= LEAST_SECONDS || !is_complete(inquiry, inquiry->launch->pid) ||
                     inquiry->spool->failure_count;
    if (unseen >= LEAST_SECONDS + (has_cause ? 0 : usual))
        add_note(inquiry, "%.2f s of the command's %.2f s of CPU time went unseen%s", unseen, total,
                 has_cause ? ""
                           : ": in processes that left no profile, such as static "
                             "programs, or in the kernel as processes ended");
}

void explain_run(struct string_set *notes, const struct launch *launch, const struct spool *spool)
{
    struct inquiry inquiry = {notes, launch, spool, {0}};
    for (size_t i = 0; i < spool->count; i++)
        *map_at(&inquiry.last_images, spool->items[i].process.pid, 0) = (uint32_t)i + 1;
    explain_command(&inquiry);
    explain_failures(&inquiry);
    double told = explain_absentees(&inquiry);
    if (spool->count)
        explain_total(&inquiry, told);
    map_fini(&inquiry.last_images);
}
