/* A report's threads or processes, in few enough groups for a person to read.  */
#ifndef REPORTER_VIEW_THREAD_GROUPS_H
#define REPORTER_VIEW_THREAD_GROUPS_H

#include "reporter/view/view.h"

/* One thread or process, or several similar ones.  */
struct thread_group {
    const struct part **parts; /* the costliest first */
    size_t count;
    char *label;
    struct cost cost;
    uint32_t depth; /* in the tree of processes */
};

struct thread_groups {
    struct thread_group
        *items; /* depth first, and otherwise by the rank and start of their first parts */
    size_t count;
    bool merged; /* some group has several parts */
};

/* Group REPORT's parts.  Each is its own group if there are at most 16, or if --thread chose them
   other than as a pool.  Otherwise threads are grouped by program, by role and by name, ignoring
   digits, and processes by program, host and their parent's group.  So always are those that
   measured nothing before exec.  */
void thread_groups_init(struct thread_groups *groups, const struct report *report);
void thread_groups_fini(struct thread_groups *groups);

/* The host of PROCESS, or "" if it goes without saying.  */
const char *thread_groups_host(const struct report *report, const struct part *process);

/* A table of the groups' times.  */
void view_thread_groups(const struct report *report, const struct thread_groups *groups);

/* A blank line and a table of the functions' self times, with a column for each of the profile's
   processes.  Nothing if those are many, of several programs, and no ranks.  */
void view_side_by_side(const struct report *report);

/* For array_sort on pointers to parts: the costliest first.  */
int thread_groups_compare_parts(const void *left, const void *right);

#endif
