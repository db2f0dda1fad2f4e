#include "reporter/run/keep.h"

#include "gmonfmt/companion/digest.h"
#include "gmonfmt/gmon/file_name.h"
#include "gmonfmt/gmon/to_gmon.h"
#include "reporter/input/input.h"
#include "reporter/util/diag.h"
#include "reporter/util/draft.h"
#include "reporter/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum {
    LOCK_ATTEMPTS = 100,
    LOCK_PAUSE_NS = 10000000
};

/* The command may have rebuilt its own executable.  */
static bool is_what_ran(const struct elf_file *elf, const struct companion_object *object)
{
    size_t size = 0;
    const uint8_t *id = elf_build_id(elf, &size);
    if (object->build_id_size)
        return id && size == object->build_id_size && memcmp(id, object->build_id, size) == 0;
    return !object->digest || object->digest == digest_of_file(elf);
}

/* Put ITEM's image, unfinished, into the empty buffer OUT.  */
static void put_image(struct buffer *out, const struct spooled *item)
{
    companion_begin(out, &item->process);
    buffer_append(out, item->records.data, item->records.size);
}

static struct buffer join_others(const struct spool *spool, const struct spooled *lead)
{
    struct buffer others = {0}, image = {0};
    for (const struct spooled *item = spool->items; item < spool->items + spool->count; item++) {
        if (item == lead)
            continue;
        buffer_truncate(&image, 0);
        put_image(&image, item);
        companion_finish(&image, NULL, 0);
        buffer_append(&others, image.data, image.size);
        others.failed |= image.failed;
    }
    buffer_fini(&image);
    return others;
}

bool keep_build(struct buffer *gmon, struct buffer *companion, const struct spool *spool,
                const struct spooled *lead)
{
    struct buffer others = join_others(spool, lead);
    put_image(companion, lead);
    struct mapped_elf file;
    bool is_elf = !mapped_elf_init(&file, lead->executable.path);
    bool is_usable = is_elf && is_what_ran(&file.elf, &lead->executable);
    const char *form = getenv("MCOUNTMT_GMON");
    struct to_gmon_input input = {
        .image = companion->data,
        .image_size = companion->size,
        .others = {others.data, others.size},
        .executable = is_usable ? file.bytes.data : NULL,
        .executable_size = is_usable ? file.bytes.size : 0,
        .pointer_size = is_elf ? file.elf.pointer_size : sizeof(void *),
        .big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
        .raw = form && strcmp(form, "raw") == 0,
        .nonce = lead->process.start_ns ^ (uint64_t)lead->process.pid << 40,
    };
    bool ok = !others.failed && !companion->failed && companion_to_gmon(gmon, &input);
    if (ok) {
        companion_finish(companion, gmon->data, gmon->size);
        companion_append_tied(companion, input.others);
    }
    if (is_elf)
        mapped_elf_fini(&file);
    buffer_fini(&others);
    return (ok && !companion->failed) ||
           diag_fail("%s: no profile could be made: out of memory, or the run's data is damaged",
                     lead->executable.path);
}

static void add_piece(void *out, const char *bytes, size_t size)
{
    fwrite(bytes, 1, size, out);
}

/* By the rules of mcountmt(7); to be freed.  */
static char *choose_path(const struct spooled *lead)
{
    const struct companion_process *process = &lead->process;
    const char *pattern = getenv("MCOUNTMT_OUT"), *prefix = getenv("GMON_OUT_PREFIX");
    bool has_pattern = pattern && *pattern && file_name_is_sound(pattern);
    if (!has_pattern && prefix)
        return xformat("%s.%" PRIu32, prefix, process->pid);
    char *path = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&path, &size);
    if (!out)
        out_of_memory();
    char *pid = xformat("%" PRIu32, process->pid);
    char *rank = xformat("%" PRId32, process->rank < 0 ? 0 : process->rank);
    struct file_name_fields fields = {
        .pid = pid,
        .rank = rank,
        .host = process->host,
        .executable = text_base_name(lead->executable.path),
        .needs_rank = process->rank >= 0 && process->job_size != 1,
    };
    file_name_expand(has_pattern ? pattern : "gmon.out", &fields, add_piece, out);
    free(pid);
    free(rank);
    if (fclose(out) != 0)
        out_of_memory();
    return path;
}

/* Keeps another --run from putting its files between our two.  The wait is bounded, as the user may
   hold the same lock around us.  Returns the descriptor to close, or -1.  */
static int lock_directory(const char *path)
{
    char *name = xformat("%.*s.", (int)(text_base_name(path) - path), path);
    int fd = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(name);
    for (int i = 0; i < LOCK_ATTEMPTS && flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; i++)
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    return fd;
}

/* Nothing is replaced until both are written.  Returns 0 or an errno.  */
static int write_pair(const char *path, const struct buffer *gmon, const struct buffer *companion,
                      uint64_t tag)
{
    char *companion_path = input_companion_path(path), *drafts[2] = {NULL, NULL};
    void (*on_limit)(int) = signal(SIGXFSZ, SIG_IGN);
    int error = draft_write(&drafts[0], companion_path, companion, tag);
    if (!error)
        error = draft_write(&drafts[1], path, gmon, tag);
    signal(SIGXFSZ, on_limit);
    int lock = error ? -1 : lock_directory(path);
    if (!error && (rename(drafts[0], companion_path) != 0 || rename(drafts[1], path) != 0))
        error = errno;
    if (lock >= 0)
        close(lock);
    for (size_t i = 0; i < COUNT_OF(drafts); i++) {
        if (error && drafts[i])
            unlink(drafts[i]);
        free(drafts[i]);
    }
    free(companion_path);
    return error;
}

char *keep_write(const struct buffer *gmon, const struct buffer *companion,
                 const struct spool *spool, const struct spooled *lead, struct string_set *notes)
{
    char *path = choose_path(lead);
    int error = write_pair(path, gmon, companion, lead->process.start_ns);
    if (!error)
        return path;
    char *spare = xformat("%s/gmon.out.%" PRIu32, spool->base, lead->process.pid);
    if (write_pair(spare, gmon, companion, lead->process.start_ns) == 0) {
        string_set_take(notes,
                        xformat("%s: %s; the profile is in %s", path, strerror(error), spare));
    } else {
        diag("%s: %s; the profile was not written", path, strerror(error));
        free(spare);
        spare = NULL;
    }
    free(path);
    return spare;
}
