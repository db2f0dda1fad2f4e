#include "heap_pages.h"

#include "gmonfmt/base/pages.h"

#include <stdlib.h>
#include <string.h>

size_t heap_pages_countdown;
size_t heap_pages_live;

void *pages_new(size_t size)
{
    void *pages = heap_pages_countdown && --heap_pages_countdown == 0 ? NULL : calloc(1, size);
    heap_pages_live += pages != NULL;
    return pages;
}

/* Always moves, so that a stale pointer shows.  */
void *pages_resize(void *pages, size_t old_size, size_t new_size)
{
    void *moved = pages_new(new_size);
    if (moved) {
        memcpy(moved, pages, old_size < new_size ? old_size : new_size);
        pages_free(pages, old_size);
    }
    return moved;
}

void pages_free(void *pages, size_t size)
{
    (void)size;
    heap_pages_live--;
    free(pages);
}
