#include "runtime/output/executable.h"

#include "runtime/base/sys.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/safe_read.h"
#include "runtime/output/files.h"
#include "runtime/output/keeper.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SEEK_TO_HOLE = 4
};

static const void *program_headers;
static size_t program_headers_size;

void executable_init(void)
{
    program_headers = (const void *)getauxval(AT_PHDR);
    program_headers_size = getauxval(AT_PHNUM) * sizeof(ElfW(Phdr));
}

/* To read a hole through a mapping takes a page, and on a full tmpfs raises SIGBUS.  */
static bool holes_are_readable(long fd, const struct buffer *mapped)
{
    uint8_t byte;
    for (long at = 0; (at = SYS(lseek, fd, at, SEEK_TO_HOLE)) >= 0 && (size_t)at < mapped->size;
         at += READ_GRANULE - at % READ_GRANULE)
        if (!safe_read(&byte, (uintptr_t)mapped->data + (uintptr_t)at, sizeof byte))
            return false;
    return true;
}

/* Only for a file that the kernel is executing, and so lets nobody cut short.  */
static struct buffer map_file(const char *path)
{
    struct buffer file = {0};
    long fd = files_open(path, 0);
    if (fd < 0)
        return file;
    long size = SYS(lseek, fd, 0, SEEK_END);
    file.data = size > 0 ? sys_map((size_t)size, PROT_READ, MAP_PRIVATE, (int)fd) : NULL;
    file.size = file.capacity = file.data ? (size_t)size : 0;
    if (!holes_are_readable(fd, &file))
        buffer_fini(&file);
    SYS(close, fd);
    return file;
}

static struct buffer copy_file(const char *path)
{
    struct buffer file = {0};
    files_append(&file, path, 0);
    return file;
}

/* Keep FILE only if it is the running executable.  */
static bool keep_if_running(struct buffer *file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file->data;
    if (header && file->size >= sizeof *header + program_headers_size &&
        header->e_phoff <= file->size - program_headers_size &&
        memcmp(file->data + header->e_phoff, program_headers, program_headers_size) == 0)
        return true;
    buffer_fini(file);
    return false;
}

struct buffer executable_read(void)
{
    /* The links survive a rebuild, and the second the end of the main thread.  They lead to the
       loader where that was run by hand.  */
    static const char *const links[] = {"/proc/self/exe", "/proc/thread-self/exe"};
    struct buffer file;
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        file = map_file(links[i]);
        if (keep_if_running(&file))
            return file;
    }
    file = copy_file(objects_executable_path());
    if (!keep_if_running(&file)) {
        file = keeper_read_executable();
        keep_if_running(&file);
    }
    return file;
}
