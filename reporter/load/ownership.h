/* Tells the user's functions from those of libraries.  analysis/wait_kinds.h goes by that to choose
   the one function that answers for a stack.  */
#ifndef REPORTER_LOAD_OWNERSHIP_H
#define REPORTER_LOAD_OWNERSHIP_H

#include "reporter/model/profile.h"

/* Fill in the ownership of each of PROFILE's functions, once all its calls are loaded.  */
void ownership_assign(struct profile *profile);

#endif
