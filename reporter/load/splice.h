/* How a stack goes on into a compiler's fragment.  An OpenMP region must count toward the function
   that holds it, though a worker's stack has no frame of that function, and so must a cold
   part.  A task or a nested region must also count toward the regions around it.  Under
   --fold-clones a function that has entered its own fragment is on the stack once.  */
#ifndef REPORTER_LOAD_SPLICE_H
#define REPORTER_LOAD_SPLICE_H

#include "reporter/load/load_thread.h"

/* The frame that the fragment at PLACE goes below, where the stack has it below PARENT.  */
uint32_t splice_fragment(struct run *run, struct record *record, uint32_t parent, place_t place);

/* The same for an unknown one of COUNT REGIONS, which left no frame: adds what they have in common.
 */
uint32_t splice_any_region(struct run *run, struct record *record, uint32_t parent,
                           const struct tail_frame *regions, size_t count);

#endif
