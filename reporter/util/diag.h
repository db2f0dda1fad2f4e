/* Messages on standard error.  */
#ifndef REPORTER_UTIL_DIAG_H
#define REPORTER_UTIL_DIAG_H

#include "reporter/util/alloc.h"
#include "reporter/util/map.h"

#include <stdbool.h>

#define PROGRAM_NAME "mtgprof"

/* Print "mtgprof: MESSAGE" on a line; by custom MESSAGE is "FILE: cause".  It may quote users' text
   as it is: control characters are escaped here.  */
void diag(const char *format, ...) PRINTF_LIKE(1, 2);

/* Keep the messages from now on, and print none.  */
void diag_hold(void);

/* Stop that, and give those that were kept, for string_set_fini.  */
struct string_set diag_take_held(void);

/* Stop that, and print them.  */
void diag_release(void);

/* As diag, yielding false, for a function that gives up.  */
#define diag_fail(...) (diag(__VA_ARGS__), false)

#endif
