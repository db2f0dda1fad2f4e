/* Absolute paths for objects loaded by a relative one, without opening a descriptor.  */
#include "runtime/base/sys.h"
#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static char first_directory[PATH_MAX];
static uintptr_t page_size;

void object_path_init(void)
{
    page_size = getauxval(AT_PAGESZ);
    SYS(getcwd, first_directory, sizeof first_directory);
}

bool object_path_from_link(char path[PATH_MAX], const char *link)
{
    static const char deleted[] = " (deleted)";
    long length = SYS(readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
    if (length <= 0)
        return false;
    path[length] = '\0';
    size_t kept = (size_t)length - strlen(deleted);
    if (kept < PATH_MAX && strcmp(path + kept, deleted) == 0 &&
        SYS(faccessat, AT_FDCWD, path, F_OK) != 0)
        path[kept] = '\0';
    return true;
}

static char *put_hex(char *to, uintptr_t value)
{
    if (value >= 16)
        to = put_hex(to, value / 16);
    *to = "0123456789abcdef"[value % 16];
    return to + 1;
}

/* The kernel names a mapping's file to whoever knows its exact bounds.  The first mapping ends with
   the first segment, or with a later one that the kernel merged into it.  */
static bool path_from_mapping(char path[PATH_MAX], const struct image *image)
{
    static const char directory[] = "/proc/self/map_files/";
    ElfW(Ehdr) elf;
    ElfW(Phdr) segment;
    if (!safe_read(&elf, image->header, sizeof elf))
        return false;
    for (size_t i = 0; i < elf.e_phnum; i++) {
        if (!safe_read(&segment, image->header + elf.e_phoff + i * sizeof segment, sizeof segment))
            return false;
        if (segment.p_type != PT_LOAD)
            continue;
        uintptr_t end = image->bias + segment.p_vaddr + segment.p_filesz;
        char link[sizeof directory + 4 * sizeof end + 1];
        memcpy(link, directory, sizeof directory);
        char *at = put_hex(link + strlen(directory), image->header);
        *at++ = '-';
        *put_hex(at, (end + page_size - 1) & -page_size) = '\0';
        if (object_path_from_link(path, link))
            return true;
    }
    return false;
}

static void reverse(char *text, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        char kept = text[i];
        text[i] = text[size - 1 - i];
        text[size - 1 - i] = kept;
    }
}

/* Turn "NAME\0DIRECTORY" into "DIRECTORY/NAME", in place: a handler's stack is small.  */
static void join_swapped(char *path)
{
    size_t name_size = strlen(path);
    size_t directory_size = strlen(path + name_size + 1);
    path[name_size] = '/';
    reverse(path, name_size + 1 + directory_size);
    reverse(path, directory_size);
    reverse(path + directory_size + 1, name_size);
}

void object_path_resolve(char path[PATH_MAX], const struct image *image)
{
    if (path[0] == '/' || path_from_mapping(path, image))
        return;
    while (path[0] == '.' && path[1] == '/' && path[2] != '/')
        memmove(path, path + 2, strlen(path) - 1);
    char *directory = path + strlen(path) + 1;
    size_t room = (size_t)(path + PATH_MAX - directory);
    if (SYS(faccessat, AT_FDCWD, path, F_OK) != 0 || SYS(getcwd, directory, room) <= 0) {
        if (strlen(first_directory) >= room)
            return;
        memcpy(directory, first_directory, strlen(first_directory) + 1);
    }
    if (directory[0] == '/')
        join_swapped(path);
}
