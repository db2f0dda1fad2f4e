/* The sections of the summary, and what they share.  */
#ifndef REPORTER_SUMMARY_SECTIONS_H
#define REPORTER_SUMMARY_SECTIONS_H

#include "reporter/analysis/blame.h"
#include "reporter/summary/screen.h"

struct summary {
    const struct report *report;
    const struct profile *profile;
    struct screen screen;
    struct tally tally; /* TALLY_WHOLE, of the whole */
    bool *own;          /* from blame_own_locations */
    /* What the sections found, for those after them.  */
    uint32_t culprit; /* the verdict's function, or FUNCTION_ROOT */
    bool has_source;  /* of some costly line */
    bool loses_to_lock;
    bool leads_with_work; /* the verdict does, and not with a wait */
};

/* Each adds its lines to the screen, or none if it has nothing to say.  */
void summary_add_verdict(struct summary *summary);
void summary_add_functions(struct summary *summary);
void summary_add_lines(struct summary *summary);
void summary_add_hot_path(struct summary *summary);
void summary_add_threads(struct summary *summary);
void summary_add_next(struct summary *summary);

/* FUNCTION's name, or the first of them if it is merged; to be freed.  */
char *summary_first_name(const struct function *function);

/* FUNCTION's name in at most COLUMNS; to be freed.  */
char *summary_name(const struct summary *summary, uint32_t function, int columns);

/* The same with its library or program, and " (inline)", as the text report has them.  */
char *summary_label(const struct summary *summary, uint32_t function, int columns);

/* "FILE:LINE", or "" if LOCATION has no line; to be freed.  */
char *summary_place(const struct summary *summary, struct location location);

/* SECONDS as a percentage of all the time.  */
double summary_percent(const struct summary *summary, double seconds);

/* Whether a table of at most MOST rows, with SHOWN so far, goes on to one of SECONDS.  --top and
   --threshold have their say.  */
bool summary_has_room(const struct summary *summary, size_t shown, size_t most, double seconds);

#endif
