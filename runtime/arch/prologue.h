/* For the ports on which compilers disagree about where _mcount finds its caller's return address.
   The fast path assumes the usual place.  Before an arc gets a slot, the code that leads up to the
   hook's call is read to see whether that is right.  */
#ifndef RUNTIME_ARCH_PROLOGUE_H
#define RUNTIME_ARCH_PROLOGUE_H

#include <stdint.h>

enum {
    /* Added to the site of an arc whose caller was not in the usual place.  No return address is
       odd, so the fast path, which would read the wrong caller, never matches such an arc.  */
    PROLOGUE_UNUSUAL = 1,
    PROLOGUE_LONGEST_BYTES = 1024
};

/* Give COUNT, a slow path of hook.h, the arc of the hook that returns to SITE.  ARGUMENT and FRAME
   are the first argument register and the frame pointer, either of which may hold anything.  */
__attribute__((visibility("hidden"))) void
prologue_count(uintptr_t argument, uintptr_t site, const uintptr_t *frame,
               void (*count)(uintptr_t from, uintptr_t site, uintptr_t function));

#endif
