/* How a stack goes on into a compiler's fragment.  An OpenMP region must count toward the function
   that holds it, though a worker's stack has no frame of that function, and so must a cold
   part.  Under --fold-clones a function that has entered its own fragment is on the stack once.  */
#ifndef REPORTER_LOAD_SPLICE_H
#define REPORTER_LOAD_SPLICE_H

#include "reporter/load/loader.h"

/* The frame that FRAGMENT goes below, where the stack has it below PARENT.  */
uint32_t splice_fragment(struct loader *loader, struct record *record, uint32_t parent,
                         struct module *module, const struct symbol *fragment);

#endif
