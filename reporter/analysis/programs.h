/* A profile's threads or processes, summed by the program that they ran.  */
#ifndef REPORTER_ANALYSIS_PROGRAMS_H
#define REPORTER_ANALYSIS_PROGRAMS_H

#include "reporter/model/profile.h"

struct programs {
    struct part *parts; /* the costliest first, each labelled with its program's name */
    size_t count;
};

/* Sum COUNT of PROFILE's PARTS.  Its whole stands for all its processes, which needs
   LOAD_PROCESSES.  */
void programs_init(struct programs *programs, const struct profile *profile,
                   const struct part *const *parts, size_t count);
void programs_fini(struct programs *programs);

/* Whether the costliest process has another of its program to be compared with.  */
bool programs_have_peers(const struct profile *profile);

#endif
