/* What the exports and comparisons share.  */
#ifndef REPORTER_EXPORT_H
#define REPORTER_EXPORT_H

#include "reporter/view.h"

/* A difference of more than this many standard errors is taken to be real.  */
enum {
    SIGNIFICANT_ERRORS = 2
};

/* Whether the report's parts are threads or processes, rather than the whole.  */
bool export_is_split(const struct report *report);

/* "CPU time" or "wall-clock time".  */
const char *export_clock(const struct profile *profile);

uint64_t export_microseconds(struct cost cost);

/* The variance, in square seconds, of a COST that is a sampled share of PART's.  */
double export_variance(const struct profile *profile, const struct part *part, struct cost cost);

/* view_label, shortened to about WIDTH columns unless --full-names; to be freed.  */
char *export_short_label(const struct profile *profile, uint32_t function, unsigned width);

/* A flag for each function, to be freed: whether the symspecs leave it in.  For views that apply
   --top and --threshold to figures of their own.  */
bool *export_selection(const struct profile *profile);

/* Write TEXT as text_put does, with each character of SPECIALS replaced by the string at the same
   place in REPLACEMENTS.  */
void export_put(FILE *out, const char *text, const char *specials, const char *const *replacements);

/* Write TEXT as the content of an HTML or XML element.  */
void export_put_markup(FILE *out, const char *text);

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
