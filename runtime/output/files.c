#include "runtime/output/files.h"

#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/objects/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HOLE_SIZE = 16 << 10
};

static const void *program_headers;
static size_t program_headers_size;

void files_init(void)
{
    program_headers = (const void *)getauxval(AT_PHDR);
    program_headers_size = getauxval(AT_PHNUM) * sizeof(ElfW(Phdr));
}

static struct mapped_file map_file(const char *path)
{
    struct mapped_file file = {0};
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_LARGEFILE);
    if (fd < 0)
        return file;
    long size = SYS(lseek, fd, 0, SEEK_END);
    file.bytes = size > 0 ? sys_map((size_t)size, PROT_READ, MAP_PRIVATE, (int)fd) : NULL;
    file.size = file.bytes ? (size_t)size : 0;
    SYS(close, fd);
    return file;
}

void files_unmap(struct mapped_file file)
{
    if (file.bytes)
        SYS(munmap, file.bytes, file.size);
}

static bool is_running_executable(struct mapped_file file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file.bytes;
    return header && file.size >= sizeof *header + program_headers_size &&
           header->e_phoff <= file.size - program_headers_size &&
           memcmp(file.bytes + header->e_phoff, program_headers, program_headers_size) == 0;
}

struct mapped_file files_map_executable(void)
{
    /* The first survives a rebuild, the second the end of the main thread.  Both are the loader
       where that was run by hand.  */
    const char *paths[] = {"/proc/self/exe", "/proc/thread-self/exe", objects_executable_path()};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        struct mapped_file file = map_file(paths[i]);
        if (is_running_executable(file))
            return file;
        files_unmap(file);
    }
    return (struct mapped_file){0};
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

/* Returns the open descriptor of a new file that holds BYTES, or -errno.  */
static long create_file(const char *path, const struct buffer *bytes)
{
    /* Going past the limit would raise SIGXFSZ.  */
    if (bytes->size > sys_limit(RLIMIT_FSIZE))
        return -EFBIG;
    SYS(unlinkat, AT_FDCWD, path, 0);
    long fd =
        SYS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC | O_LARGEFILE, 0666);
    long error = fd < 0 ? 0 : write_sparsely(fd, bytes);
    if (error)
        SYS(close, fd);
    return error ? error : fd;
}

/* Append what the file at PATH holds to BYTES.  Returns 0 or -errno.  */
static long append_file(struct buffer *bytes, const char *path)
{
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return fd == -EACCES ? 0 : fd;
    long size = SYS(lseek, fd, 0, SEEK_END);
    void *room = size > 0 ? buffer_extend(bytes, (size_t)size) : NULL;
    if (room && SYS(lseek, fd, 0, SEEK_SET) == 0)
        SYS(read, fd, room, size);
    SYS(close, fd);
    return bytes->failed ? -ENOMEM : 0;
}

static long rename_file(const char *from, const char *to)
{
    return SYS(renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}

struct pair_paths {
    const char *gmon;
    const char *companion;
    const char *new_gmon;
    const char *new_companion;
};

/* Two renames are not one step.  So the companion goes first, with the earlier companion behind it,
   and matches whichever gmon.out is there.  Only then is the earlier one cut off.  */
static long replace_pair(const struct pair_paths *paths, const struct buffer *gmon,
                         struct buffer *companion)
{
    size_t size = companion->size;
    bool has_earlier = type_of(paths->companion) == S_IFREG && !settings.secure;
    long error = has_earlier ? append_file(companion, paths->companion) : 0;
    if (error)
        return error;
    long fd = create_file(paths->new_gmon, gmon);
    error = fd < 0 ? fd : SYS(close, fd);
    fd = error ? error : create_file(paths->new_companion, companion);
    if (fd < 0)
        return fd;

    error = rename_file(paths->new_companion, paths->companion);
    if (!error) {
        error = rename_file(paths->new_gmon, paths->gmon);
        if (error && !has_earlier)
            SYS(unlinkat, AT_FDCWD, paths->companion, 0);
        if (!error && has_earlier)
            SYS(ftruncate, fd, size);
    }
    long closed = SYS(close, fd);
    return error ? error : closed;
}

static void name_beside(struct text *name, const char *path, const char *before, bool temporary)
{
    const char *base = text_base_name(path);
    text_add_bytes(name, path, (size_t)(base - path));
    text_add(name, before);
    text_add(name, base);
    if (temporary) {
        text_add(name, ".");
        text_add_number(name, (uint64_t)state.pid);
        text_add(name, ".tmp");
    }
}

long files_write_pair(const char *path, const struct buffer *gmon, struct buffer *companion)
{
    struct text companion_path = TEXT_OF_SIZE(PATH_MAX);
    struct text new_gmon = TEXT_OF_SIZE(PATH_MAX);
    struct text new_companion = TEXT_OF_SIZE(PATH_MAX);
    name_beside(&companion_path, path, "mt", false);
    name_beside(&new_gmon, path, ".", true);
    name_beside(&new_companion, path, ".mt", true);
    if (new_companion.overflowed)
        return -ENAMETOOLONG;
    long error = check_replaceable(path);
    if (!error)
        error = check_replaceable(companion_path.string);
    if (error)
        return error;

    size_t size = companion->size;
    struct pair_paths paths = {path, companion_path.string, new_gmon.string, new_companion.string};
    error = replace_pair(&paths, gmon, companion);
    if (error) {
        buffer_truncate(companion, size);
        SYS(unlinkat, AT_FDCWD, new_gmon.string, 0);
        SYS(unlinkat, AT_FDCWD, new_companion.string, 0);
    }
    return error;
}

struct mapped_file files_map_companion(const char *path, int64_t since_seconds)
{
    struct text companion = TEXT_OF_SIZE(PATH_MAX);
    name_beside(&companion, path, "mt", false);
    struct sys_status status = sys_status(AT_FDCWD, companion.string);
    bool is_recent = S_ISREG(status.mode) && status.modified_seconds >= since_seconds;
    return is_recent ? map_file(companion.string) : (struct mapped_file){0};
}

long files_move_pair(const char *from, const char *to)
{
    struct text old_companion = TEXT_OF_SIZE(PATH_MAX);
    struct text new_companion = TEXT_OF_SIZE(PATH_MAX);
    name_beside(&old_companion, from, "mt", false);
    name_beside(&new_companion, to, "mt", false);
    if (type_of(to) || type_of(new_companion.string))
        return -EEXIST;
    long error = rename_file(from, to);
    return error ? error : rename_file(old_companion.string, new_companion.string);
}
