/* A report's threads or processes, in few enough groups for a person to read.  */
#ifndef REPORTER_VIEW_CREWS_H
#define REPORTER_VIEW_CREWS_H

#include "reporter/view/view.h"

/* One part, or many alike.  */
struct crew {
    const struct part **parts; /* the costliest first */
    size_t count;
    char *label;
    struct cost cost;
};

struct crews {
    struct crew *items; /* in the order of their first parts */
    size_t count;
    bool merged; /* some crew has several parts */
};

/* Up to 16 parts stand alone, and so do any that --thread chose.  Of more, those are alike that
   have the same start routine and, but for digits, the same name; processes, those on one host.  */
void crews_init(struct crews *crews, const struct report *report);
void crews_fini(struct crews *crews);

/* A table of the crews' times.  */
void view_crews(const struct report *report, const struct crews *crews);

/* A table of the functions' self times, with a column for each of the profile's processes.  */
void view_side_by_side(const struct report *report);

/* A comparison of pointers to parts: the costliest first.  */
int crews_compare_parts(const void *left, const void *right);

#endif
