/* A library to preload.  As soon as the program has mapped the file called CUT_NAME for the
   CUT_TURN'th time, cut it to CUT_SIZE bytes.  All three are environment variables.  */
#include "workload.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
    static int turn;
    __typeof__(mmap64) *real = (__typeof__(mmap64) *)dlsym(RTLD_NEXT, "mmap64");
    void *mapped = real(address, size, protection, flags, fd, offset);
    const char *name = getenv("CUT_NAME"), *at = getenv("CUT_TURN"), *left = getenv("CUT_SIZE");
    CHECK(name && at && left);
    struct stat given, chosen;
    if (fstat(fd, &given) == 0 && stat(name, &chosen) == 0 && given.st_ino == chosen.st_ino &&
        ++turn == atoi(at))
        CHECK(truncate(name, atoi(left)) == 0);
    return mapped;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return mmap64(address, size, protection, flags, fd, offset);
}
