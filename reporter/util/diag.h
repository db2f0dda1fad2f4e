/* Messages on standard error.  */
#ifndef REPORTER_UTIL_DIAG_H
#define REPORTER_UTIL_DIAG_H

#include "reporter/util/alloc.h"

#include <stdbool.h>

#define PROGRAM_NAME "mtgprof"

/* Print "mtgprof: MESSAGE" on a line; by custom MESSAGE is "FILE: cause".  It may quote users' text
   as it is: control characters are escaped here.  */
void diag(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same, yielding false, for a function that gives up.  */
#define diag_fail(...) (diag(__VA_ARGS__), false)

#endif
