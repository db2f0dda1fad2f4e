/* Tells threads apart by the work that they do.  A start routine is not enough: every std::thread
   has the same one, and many programs start all their threads through one function.  */
#ifndef REPORTER_ANALYSIS_ROLES_H
#define REPORTER_ANALYSIS_ROLES_H

#include "reporter/model/profile.h"

/* Fill in the role of each of PROFILE's threads.  */
void roles_assign(struct profile *profile);

#endif
