/* gmonfmt/base/pages.h on the heap, where sanitizers see overruns and leaks, and with failures to
   order. Link heap_pages.c in place of gmonfmt/base/pages.c.  */
#ifndef HEAP_PAGES_H
#define HEAP_PAGES_H

#include <stddef.h>

/* Counts down with each request for memory.  The one that takes it from 1 to 0 fails.  */
extern size_t heap_pages_countdown;

/* How many blocks have not been given back.  */
extern size_t heap_pages_live;

#endif
