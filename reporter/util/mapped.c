#include "reporter/util/mapped.h"

#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the handler of SIGBUS needs to know of a mapping.  */
struct watch {
    struct watch *next;
    uint8_t *data;
    size_t size;
    dev_t device;
    ino_t inode;
    char *path;
    char *prefix; /* of a message about it */
};

static struct watch *volatile watches;
static size_t page_size;

static _Noreturn void give_up(const struct watch *watch, const char *cause)
{
    const char *const parts[] = {watch->prefix, cause, "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    _exit(EXIT_FAILURE);
}

static bool is_same_file(const struct watch *watch, const struct stat *status)
{
    return status->st_dev == watch->device && status->st_ino == watch->inode;
}

static void give_up_if_cut_short(const struct watch *watch)
{
    struct stat status;
    if (stat(watch->path, &status) == 0 && is_same_file(watch, &status) &&
        (uint64_t)status.st_size < watch->size)
        give_up(watch, "cut short while it was being read; try again once it is written");
}

/* Put a copy of the file's page at OFFSET in place of the mapped one.  On a full tmpfs a hole can
   be read but not mapped.  */
static bool copy_page(const struct watch *watch, size_t offset)
{
    int fd = open(watch->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    size_t size = watch->size - offset < page_size ? watch->size - offset : page_size;
    uint8_t *page = watch->data + offset;
    struct stat status;
    bool copied = fstat(fd, &status) == 0 && is_same_file(watch, &status) &&
                  mmap(page, page_size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED &&
                  pread(fd, page, size, (off_t)offset) == (ssize_t)size;
    close(fd);
    return copied;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    for (const struct watch *watch = watches; watch && info->si_code > 0; watch = watch->next) {
        size_t offset = (uintptr_t)info->si_addr - (uintptr_t)watch->data;
        if (offset >= watch->size)
            continue;
        give_up_if_cut_short(watch);
        if (!copy_page(watch, offset - offset % page_size))
            give_up(watch, "cannot be read to its end; it has changed, or its disk is failing");
        errno = saved_errno;
        return;
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_mapping(uint8_t *data, const struct stat *status, const char *path)
{
    if (!page_size) {
        page_size = (size_t)sysconf(_SC_PAGESIZE);
        sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
                  NULL);
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, SIGBUS);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
    }
    char *safe = text_safe(path);
    struct watch *watch = xcalloc(1, sizeof *watch);
    *watch = (struct watch){.next = watches,
                            .data = data,
                            .size = (size_t)status->st_size,
                            .device = status->st_dev,
                            .inode = status->st_ino,
                            .path = xstrdup(path),
                            .prefix = xformat(PROGRAM_NAME ": %s: ", safe)};
    watches = watch;
    free(safe);
}

static void unwatch_mapping(const uint8_t *data)
{
    struct watch *volatile *link = &watches;
    while ((*link)->data != data)
        link = &(*link)->next;
    struct watch *watch = *link;
    /* A cut within the last page that was read raises no signal; it shows as zeros.  */
    give_up_if_cut_short(watch);
    *link = watch->next;
    free(watch->path);
    free(watch->prefix);
    free(watch);
}

const char *mapped_init(struct mapped *file, const char *path)
{
    *file = (struct mapped){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    /* The path may have been given to another file meanwhile.  */
    int error = fstat(fd, &status) != 0                   ? errno
                : (uint64_t)status.st_size > SIZE_MAX / 2 ? EFBIG
                                                          : 0;
    if (error) {
        close(fd);
        return strerror(error);
    }
    size_t size = (size_t)status.st_size;
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    const char *cause = data == MAP_FAILED ? strerror(errno) : NULL;
    close(fd);
    if (!cause && data)
        watch_mapping(data, &status, path);
    if (!cause)
        *file = (struct mapped){data, size, status.st_mtime};
    return cause;
}

void mapped_fini(struct mapped *file)
{
    if (file->data) {
        unwatch_mapping(file->data);
        munmap((void *)file->data, file->size);
    }
    *file = (struct mapped){0};
}

const char *mapped_elf_init(struct mapped_elf *file, const char *path)
{
    *file = (struct mapped_elf){0};
    const char *cause = mapped_init(&file->bytes, path);
    struct parse_error error;
    if (cause || elf_open(&file->elf, file->bytes.data, file->bytes.size, &error))
        return cause;
    mapped_elf_fini(file);
    return error.cause;
}

void mapped_elf_fini(struct mapped_elf *file)
{
    mapped_fini(&file->bytes);
    file->elf = (struct elf_file){0};
}
