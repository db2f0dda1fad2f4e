/* What the user may have meant by a name that matches no function.  */
#ifndef REPORTER_MODEL_NEAR_NAMES_H
#define REPORTER_MODEL_NEAR_NAMES_H

#include "reporter/model/profile.h"

/* The end of a message, like "; did you mean 'a' or 'b'?", to be freed; NULL if no name is near
   TYPED.  Each name in it is a symspec that matches.  */
char *near_names(const struct profile *profile, const char *typed);

#endif
