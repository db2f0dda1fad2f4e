/* Usage: from_memory LIBRARY.  Copies a build of plugin.c into a memfd, and runs it from there.  */
#include "workload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int memory = (int)syscall(SYS_memfd_create, "plugin", 0);
    CHECK(sendfile(memory, open(argv[1], O_RDONLY), NULL, 1 << 30) > 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", memory);
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library != NULL);
    ((void (*)(void))dlsym(library, "plugin_main"))();
    return 0;
}
