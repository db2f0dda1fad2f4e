/* The only source of memory for code that the runtime shares with the reporter.  pages.c serves
   ordinary programs; the runtime brings its own definitions, which bypass libc.  */
#ifndef GMONFMT_BASE_PAGES_H
#define GMONFMT_BASE_PAGES_H

#include <stddef.h>

/* SIZE zeroed, page-aligned bytes, or NULL.  */
void *pages_new(size_t size);

/* Resize a block, perhaps moving it.  On failure the result is NULL and the block stays.  */
void *pages_resize(void *pages, size_t old_size, size_t new_size);

void pages_free(void *pages, size_t size);

#endif
