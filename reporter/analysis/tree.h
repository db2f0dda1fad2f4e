/* From a record's frames to a tree that is ready to be walked or printed.  */
#ifndef REPORTER_ANALYSIS_TREE_H
#define REPORTER_ANALYSIS_TREE_H

#include "reporter/analysis/tally.h"

/* Frames that cost nothing, themselves or below, are left out.  Each node's function and location
   are both its frame's location, whatever that stands for.  End with tree_fini.  */
void tree_init(struct tree *tree, const struct record *record);
void tree_fini(struct tree *tree);

#endif
