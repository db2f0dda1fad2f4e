#include "runtime/output/files.h"

#include "gmonfmt/companion/companion_wire.h"
#include "gmonfmt/companion/spool.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    HOLE_SIZE = 16 << 10,
    /* Either file has within this many bytes something that no other run's has.  */
    UNIQUE_START_SIZE = HEADER_SIZE,
    MOST_ATTEMPTS = 20,
    LONGEST_PAUSE_NS = 1 << 23
};

long files_open(const char *path, int flags)
{
    return SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_LARGEFILE | flags);
}

/* Returns how many bytes there were.  */
static size_t read_fully(long fd, uint8_t *to, size_t size)
{
    size_t done = 0;
    for (long got; done < size && (got = SYS(read, fd, to + done, size - done)) > 0;)
        done += (size_t)got;
    return done;
}

long files_append(struct buffer *bytes, const char *path, int flags)
{
    long fd = files_open(path, flags);
    if (fd < 0)
        return fd;
    long end = SYS(lseek, fd, 0, SEEK_END);
    size_t size = end < 0 ? 0 : (size_t)end;
    size_t before = bytes->size;
    uint8_t *room = size && SYS(lseek, fd, 0, SEEK_SET) == 0 ? buffer_extend(bytes, size) : NULL;
    if (room)
        buffer_truncate(bytes, before + read_fully(fd, room, size));
    SYS(close, fd);
    return bytes->failed ? -ENOMEM : 0;
}

/* Whether the file at PATH is the one that BYTES were written to.  */
static bool is_ours(const char *path, const struct buffer *bytes)
{
    uint8_t start[UNIQUE_START_SIZE];
    size_t size = bytes->size < sizeof start ? bytes->size : sizeof start;
    long fd = files_open(path, O_NOFOLLOW);
    if (fd < 0)
        return false;
    bool same = read_fully(fd, start, size) == size && memcmp(start, bytes->data, size) == 0;
    SYS(close, fd);
    return same;
}

/* The S_IFMT bits of PATH itself, or 0 if it is not there.  */
static unsigned type_of(const char *path)
{
    return sys_status(AT_FDCWD, path).mode & S_IFMT;
}

/* A rename replaces a symbolic link and never follows it, but would also replace a device.  */
static long check_replaceable(const char *path)
{
    unsigned type = type_of(path);
    if (type == S_IFDIR)
        return -EISDIR;
    return !type || type == S_IFREG || type == S_IFLNK ? 0 : -EEXIST;
}

/* The end of the run of blocks from START that are all empty, or all not.  The last block counts as
   not empty, since writing it gives the file its size.  */
static size_t end_of_run(const struct buffer *bytes, size_t start, bool empty)
{
    for (; bytes->size - start > HOLE_SIZE; start += HOLE_SIZE) {
        const uintptr_t *words = (const uintptr_t *)(bytes->data + start);
        uintptr_t any = 0;
        for (size_t i = 0; i < HOLE_SIZE / sizeof *words; i += 4)
            any |= words[i] | words[i + 1] | words[i + 2] | words[i + 3];
        if (!any != empty)
            return start;
    }
    return empty ? start : bytes->size;
}

/* A large program's histogram is nearly all zeros, which are left as holes.  Returns 0 or -errno.
 */
static long write_sparsely(long fd, const struct buffer *bytes)
{
    for (size_t done = 0; done < bytes->size;) {
        size_t start = end_of_run(bytes, done, true);
        long moved = start == done ? 0 : SYS(lseek, fd, start, SEEK_SET);
        if (moved < 0)
            return moved;
        size_t end = end_of_run(bytes, start, false);
        for (done = start; done < end;) {
            long written = SYS(write, fd, bytes->data + done, end - done);
            if (written <= 0)
                return written ? written : -EIO;
            done += (size_t)written;
        }
    }
    return 0;
}

/* Returns 0 or -errno.  */
static long create_file(const char *path, const struct buffer *bytes)
{
    /* Going past the limit would raise SIGXFSZ.  */
    if (bytes->size > sys_limit(RLIMIT_FSIZE))
        return -EFBIG;
    long fd =
        SYS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC | O_LARGEFILE, 0666);
    if (fd < 0)
        return fd;
    long error = write_sparsely(fd, bytes);
    long closed = SYS(close, fd);
    return error ? error : closed;
}

/* Append to COMPANION the one at PATH, if there is one.  Nothing else is copied: the writer may be
   able to read more than others who use the directory.  Returns 0 or -errno.  */
static long append_earlier(struct buffer *companion, const char *path)
{
    if (settings.secure || type_of(path) != S_IFREG)
        return 0;
    size_t size = companion->size;
    long error = files_append(companion, path, O_NOFOLLOW);
    if (companion->size < size + COMPANION_MAGIC_SIZE ||
        memcmp(companion->data + size, COMPANION_MAGIC, COMPANION_MAGIC_SIZE) != 0)
        buffer_truncate(companion, size);
    return error == -EACCES || error == -ENOENT ? 0 : error;
}

struct pair_paths {
    const char *gmon;
    const char *companion;
    const char *new_gmon;
    const char *new_companion;
};

/* Two renames are not one step.  So the companion goes first, with the earlier companion behind it,
   and matches whichever gmon.out is there.  Only then does one without the earlier take its place.
   No file changes once it has its name, as mtgprof may be reading it.  */
static long replace_pair(const struct pair_paths *paths, const struct buffer *gmon,
                         struct buffer *companion)
{
    size_t size = companion->size;
    long error = append_earlier(companion, paths->companion);
    bool has_earlier = companion->size > size;
    if (!error)
        error = create_file(paths->new_gmon, gmon);
    if (!error)
        error = create_file(paths->new_companion, companion);
    buffer_truncate(companion, size);
    if (!error)
        error = sys_rename(paths->new_companion, paths->companion);
    if (!error) {
        error = sys_rename(paths->new_gmon, paths->gmon);
        if (error && !has_earlier)
            SYS(unlinkat, AT_FDCWD, paths->companion, 0);
    }
    if (error)
        SYS(unlinkat, AT_FDCWD, paths->new_gmon, 0);
    if (error || (has_earlier && (create_file(paths->new_companion, companion) != 0 ||
                                  sys_rename(paths->new_companion, paths->companion) != 0)))
        SYS(unlinkat, AT_FDCWD, paths->new_companion, 0);
    return error;
}

/* Whether just one of the two files is ours, even after a pause of random length in which another
   writer may finish.  Whoever renamed last has one of them, so a mixed pair is always noticed.  */
static bool stays_mixed(const struct pair_paths *paths, const struct buffer *gmon,
                        const struct buffer *companion)
{
    if (is_ours(paths->gmon, gmon) == is_ours(paths->companion, companion))
        return false;
    uint32_t random = (uint32_t)sys_clock_ns(CLOCK_MONOTONIC) * UINT32_C(0x9e3779b9);
    _Atomic int nothing = 0;
    sys_wait(&nothing, 0, random / (UINT32_MAX / LONGEST_PAUSE_NS));
    return is_ours(paths->gmon, gmon) != is_ours(paths->companion, companion);
}

static void name_beside(struct text *name, const char *path, const char *before)
{
    const char *base = text_base_name(path);
    text_add_bytes(name, path, (size_t)(base - path));
    text_add(name, before);
    text_add(name, base);
}

/* The process ID is not enough: containers and hosts that share a directory use the same ones.  */
static void name_temporary(struct text *name, const char *path, const char *before)
{
    name_beside(name, path, before);
    text_add(name, ".");
    text_add_number(name, (uint64_t)state.pid);
    text_add(name, ".");
    text_add_number(name, sys_clock_ns(CLOCK_MONOTONIC) % NS_PER_SECOND);
    text_add(name, ".tmp");
}

static long replace_one(const char *path, const char *temporary, const struct buffer *bytes)
{
    long error = create_file(temporary, bytes);
    if (!error)
        error = sys_rename(temporary, path);
    if (error)
        SYS(unlinkat, AT_FDCWD, temporary, 0);
    return error;
}

long files_write_pair(const char *path, const struct buffer *gmon, struct buffer *companion)
{
    struct text companion_path = TEXT_OF_SIZE(PATH_MAX);
    struct text new_gmon = TEXT_OF_SIZE(PATH_MAX);
    struct text new_companion = TEXT_OF_SIZE(PATH_MAX);
    name_beside(&companion_path, path, "mt");
    name_temporary(&new_gmon, path, ".");
    name_temporary(&new_companion, path, ".mt");
    if (new_gmon.overflowed || new_companion.overflowed)
        return -ENAMETOOLONG;
    long error = check_replaceable(path);
    if (!error && !gmon->size)
        return replace_one(path, new_companion.string, companion);
    if (!error)
        error = check_replaceable(companion_path.string);

    struct pair_paths paths = {path, companion_path.string, new_gmon.string, new_companion.string};
    for (int attempt = 0; !error && attempt < MOST_ATTEMPTS; attempt++) {
        error = replace_pair(&paths, gmon, companion);
        if (!error && !stays_mixed(&paths, gmon, companion))
            return 0;
    }
    return error ? error : -EBUSY;
}

long files_mark_failure(const char *path, long error)
{
    struct text name = TEXT_OF_SIZE(PATH_MAX);
    text_add(&name, path);
    text_add(&name, SPOOL_FAILURE_MARK);
    text_add_number(&name, (uint64_t)-error);
    long result = SYS(mknodat, AT_FDCWD, name.string, S_IFREG | S_IRUSR, 0);
    return result == -EEXIST ? 0 : result;
}

struct buffer files_read_companion(const char *path, int64_t since_seconds)
{
    struct text name = TEXT_OF_SIZE(PATH_MAX);
    name_beside(&name, path, "mt");
    struct sys_status status = sys_status(AT_FDCWD, name.string);
    struct buffer companion = {0};
    if (S_ISREG(status.mode) && status.modified_seconds >= since_seconds)
        files_append(&companion, name.string, O_NOFOLLOW);
    return companion;
}

long files_move_pair(const char *from, const char *to)
{
    struct text old_companion = TEXT_OF_SIZE(PATH_MAX);
    struct text new_companion = TEXT_OF_SIZE(PATH_MAX);
    name_beside(&old_companion, from, "mt");
    name_beside(&new_companion, to, "mt");
    if (type_of(to) || type_of(new_companion.string))
        return -EEXIST;
    long error = sys_rename(from, to);
    return error ? error : sys_rename(old_companion.string, new_companion.string);
}
