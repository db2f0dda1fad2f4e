/* An instrumented allocator, which libc and the dynamic linker call too.  It counts its calls in
   the file "count", so that the last ones before the process ends are known.  */
#include "workload.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    HEADER = 16
};

static _Alignas(HEADER) char arena[1 << 25];
static atomic_size_t used;
static atomic_int early_count;
static atomic_int *count = &early_count;

KEEP void *malloc(size_t size)
{
    ++*count;
    size_t start = atomic_fetch_add(&used, (size + 2 * HEADER - 1) / HEADER * HEADER);
    if (start + HEADER + size > sizeof arena)
        return NULL;
    memcpy(arena + start, &size, sizeof size);
    return arena + start + HEADER;
}

KEEP void free(void *block)
{
    (void)block;
}

KEEP void *calloc(size_t items, size_t size)
{
    return malloc(items * size);
}

KEEP void *realloc(void *block, size_t size)
{
    void *moved = malloc(size);
    size_t old_size = 0;
    if (block != NULL && moved != NULL) {
        memcpy(&old_size, (char *)block - HEADER, sizeof old_size);
        memcpy(moved, block, old_size < size ? old_size : size);
    }
    return moved;
}

static void *allocate(void *unused)
{
    for (int i = 0; i < 50000; i++)
        free(malloc(8));
    return unused;
}

int main(void)
{
    int file = open("count", O_RDWR | O_CREAT, 0600);
    CHECK(ftruncate(file, sizeof *count) == 0);
    count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    *count = early_count;
    run_threads(4, allocate);
    return 0;
}
