/* Finds the parents of nameless OpenMP regions from what a run recorded, where the machine code
   alone could not tell fragments_link.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_COMPANION_FRAGMENTS_LEARN_H
#define GMONFMT_COMPANION_FRAGMENTS_LEARN_H

#include "gmonfmt/companion/companion.h"
#include "gmonfmt/symbols/symtab.h"

/* Give a parent to each region in TABLE that still lacks one: the nearest function outside it on
   one of THREAD's stacks, or else a function that takes its address and that THREAD called.  TABLE
   holds the symbols of object number OBJECT, and has been through fragments_link.  */
void fragments_learn(struct symtab *table, uint32_t object, const struct companion_thread *thread);

#endif
