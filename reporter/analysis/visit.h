/* Walking a tally's tree without recursion.  */
#ifndef REPORTER_ANALYSIS_VISIT_H
#define REPORTER_ANALYSIS_VISIT_H

#include "reporter/analysis/tally.h"

/* A visit to each node of a tree but the root, with its stack at hand:
   for (struct visit visit = visit_start(tree); visit_next(&visit);).  It must be run to its end. */
struct visit {
    const struct tree *tree;
    const struct node *node;
    uint32_t index;
    uint32_t *path; /* the indexes of the nodes from the root, at 0, to NODE, at its depth */
};

struct visit visit_start(const struct tree *tree);
bool visit_next(struct visit *visit);

/* Whether no node above the current one was given the same KEY.  SEEN, empty when the visit starts,
   keeps track.  This is how recursive frames are counted once.  */
bool visit_is_outermost(const struct visit *visit, struct map *seen, uint64_t key);

#endif
