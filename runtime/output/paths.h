/* The name of this process's profile; mcountmt(7) has the rules.  */
#ifndef RUNTIME_OUTPUT_PATHS_H
#define RUNTIME_OUTPUT_PATHS_H

#include "runtime/base/text.h"

/* Put into PATH where the profile should go, and into SPARE where it may go if that fails.  SPARE
   stays empty if there is no such place.  Async-signal-safe.  */
void paths_choose(struct text *path, struct text *spare);

#endif
