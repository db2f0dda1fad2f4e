#include "reporter/util/mapped.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *mapped_init(struct mapped *file, const char *path)
{
    *file = (struct mapped){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file";
    if ((uint64_t)status.st_size > SIZE_MAX / 2)
        return strerror(EFBIG);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return strerror(errno);
    size_t size = (size_t)status.st_size;
    void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;
    const char *cause = data == MAP_FAILED ? strerror(errno) : NULL;
    close(fd);
    if (!cause)
        *file = (struct mapped){data, size, status.st_mtime};
    return cause;
}

void mapped_fini(struct mapped *file)
{
    if (file->data)
        munmap((void *)file->data, file->size);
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
