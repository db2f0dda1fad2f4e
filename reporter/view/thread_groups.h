/* A report's threads or processes, in few enough groups for a person to read.  */
#ifndef REPORTER_VIEW_THREAD_GROUPS_H
#define REPORTER_VIEW_THREAD_GROUPS_H

#include "reporter/view/view.h"

/* One part, or many alike.  */
struct thread_group {
    const struct part **parts; /* the costliest first */
    size_t count;
    char *label;
    struct cost cost;
};

struct thread_groups {
    struct thread_group *items; /* in the order of their first parts */
    size_t count;
    bool merged; /* some group has several parts */
};

/* Up to 16 parts stand alone, and so do any that --thread chose.  Of more, those are alike that
   have the same start routine and, but for digits, the same name; processes, those on one host.  */
void thread_groups_init(struct thread_groups *groups, const struct report *report);
void thread_groups_fini(struct thread_groups *groups);

/* A table of the groups' times.  */
void view_thread_groups(const struct report *report, const struct thread_groups *groups);

/* A table of the functions' self times, with a column for each of the profile's processes.  */
void view_side_by_side(const struct report *report);

/* A comparison of pointers to parts: the costliest first.  */
int thread_groups_compare_parts(const void *left, const void *right);

#endif
