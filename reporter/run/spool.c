#include "reporter/run/spool.h"

#include "gmonfmt/base/number.h"
#include "gmonfmt/companion/companion_read.h"
#include "gmonfmt/companion/spool.h"
#include "reporter/util/diag.h"
#include "reporter/util/mapped.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* More time than this before the runtime starts may be that of an earlier, unprofiled program.  */
#define LONGEST_LOADING_NS UINT64_C(100000000)

/* A descendant that has become another user must be able to write too.  So the spool is open to
   all, but has a random name in a directory that only we can list.  */
bool spool_init(struct spool *spool)
{
    const char *chosen = getenv("TMPDIR");
    *spool = (struct spool){.base = chosen && *chosen == '/' ? chosen : P_tmpdir};
    char *parent = xformat("%s/" PROGRAM_NAME ".XXXXXX", spool->base);
    bool ok = mkdtemp(parent);
    if (ok) {
        spool->parent = xstrdup(parent);
        spool->path = xformat("%s/XXXXXX", parent);
        ok = mkdtemp(spool->path) && chmod(spool->path, S_ISVTX | 0733) == 0 &&
             chmod(parent, 0711) == 0;
    }
    if (!ok)
        diag("%s: %s; set TMPDIR to a directory that can hold the run's data", spool->base,
             strerror(errno));
    free(parent);
    return ok;
}

/* A process that gave up its rights may have left a snapshot and its last image under two names. */
static void keep_latest(struct spool *spool, const struct spooled *item)
{
    uint32_t *number = map_at(&spool->index, item->process.pid, item->process.start_ns);
    if (!*number) {
        *APPEND(spool->items, spool->count) = *item;
        *number = (uint32_t)spool->count;
        return;
    }
    struct spooled *known = &spool->items[*number - 1];
    bool is_later = item->process.lifetime_cpu_ns > known->process.lifetime_cpu_ns;
    free((void *)(is_later ? known : item)->image.data);
    if (is_later)
        *known = *item;
}

static bool read_image(struct spool *spool, const char *path)
{
    struct mapped file;
    if (mapped_init(&file, path) || !file.size)
        return false;
    uint8_t *copy = memcpy(xcalloc(file.size, 1), file.data, file.size);
    struct companion_image rest = {copy, file.size};
    mapped_fini(&file);

    struct spooled item = {0};
    struct companion_reader reader = {0};
    struct parse_error error;
    bool sound = companion_next_image(&rest, &item.image) &&
                 companion_reader_init(&reader, item.image, &error);
    if (sound) {
        item.process = reader.process;
        item.executable = companion_executable(&reader);
        item.records = companion_other_records(&reader);
        keep_latest(spool, &item);
    } else {
        free(copy);
    }
    companion_reader_fini(&reader);
    return sound;
}

static void read_entry(struct spool *spool, const char *path, const char *name)
{
    const char *mark = strstr(name, SPOOL_FAILURE_MARK);
    if (mark)
        *APPEND(spool->failures, spool->failure_count) =
            (struct spool_failure){(uint32_t)strtoul(name, NULL, 10),
                                   (int)strtol(mark + strlen(SPOOL_FAILURE_MARK), NULL, 10)};
    else if (!read_image(spool, path))
        spool->unreadable++;
}

/* The directory is renamed first, so that a process which is still running can add nothing.  */
static void drain(struct spool *spool, bool reads)
{
    if (!spool->parent)
        return;
    char *closed = xformat("%s.closed", spool->path);
    const char *path = rename(spool->path, closed) == 0 ? closed : spool->path;
    DIR *directory = opendir(path);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        char *file = xformat("%s/%s", path, entry->d_name);
        /* Hidden files are unfinished.  */
        if (reads && entry->d_name[0] != '.')
            read_entry(spool, file, entry->d_name);
        unlink(file);
        free(file);
    }
    if (directory)
        closedir(directory);
    rmdir(path);
    rmdir(spool->parent);
    free(closed);
    free(spool->parent);
    spool->parent = NULL;
}

static int by_start(const void *left, const void *right)
{
    const struct spooled *a = left, *b = right;
    return COMPARE(a->process.start_ns, b->process.start_ns);
}

/* The time of exec and the loader is much of a short process's.  It becomes part of the image's CPU
   time.  A process's clock runs on across exec, so only we can tell it from the previous image's.
 */
static void count_loading(struct spool *spool)
{
    struct map latest = {0};
    for (size_t i = 0; i < spool->count; i++) {
        struct companion_process *process = &spool->items[i].process;
        uint32_t *number = map_at(&latest, process->pid, 0);
        const struct companion_process *before =
            *number ? &spool->items[*number - 1].process : NULL;
        /* After chroot, a process cannot read its birth.  */
        bool continues =
            before && (before->birth == process->birth || !before->birth || !process->birth);
        uint64_t earlier_ns = continues ? before->lifetime_cpu_ns : 0;
        *number = (uint32_t)i + 1;
        uint64_t loading_ns = process->startup_ns - least(process->startup_ns, earlier_ns);
        if (loading_ns <= LONGEST_LOADING_NS) {
            process->cpu_ns += loading_ns;
            process->startup_ns -= loading_ns;
        } else {
            earlier_ns = process->startup_ns;
        }
        spool->items[i].seen_ns =
            process->lifetime_cpu_ns - least(process->lifetime_cpu_ns, earlier_ns);
    }
    map_fini(&latest);
}

void spool_collect(struct spool *spool)
{
    drain(spool, true);
    array_sort(spool->items, spool->count, sizeof *spool->items, by_start);
    count_loading(spool);
}

void spool_fini(struct spool *spool)
{
    drain(spool, false);
    for (size_t i = 0; i < spool->count; i++)
        free((void *)spool->items[i].image.data);
    free(spool->items);
    free(spool->failures);
    free(spool->path);
    map_fini(&spool->index);
}
