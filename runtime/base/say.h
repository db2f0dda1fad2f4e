/* One line on the program's standard error.  Async-signal-safe.  */
#ifndef RUNTIME_BASE_SAY_H
#define RUNTIME_BASE_SAY_H

#include <stddef.h>

/* "mcountmt: " and the strings.  Nothing is said if descriptor 2 has become one that may hold the
   program's data.  */
#define SAY(...) say((const char *const[]){__VA_ARGS__, NULL})
void say(const char *const *strings);

/* Context: start-up.  */
void say_init(void);

/* This thread has closed its own copy of the descriptors.  */
void say_from_afar(void);

#endif
