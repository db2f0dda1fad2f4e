/* One line on the program's standard error.  Async-signal-safe.  */
#ifndef RUNTIME_BASE_DIAG_H
#define RUNTIME_BASE_DIAG_H

#include <stddef.h>

/* "mcountmt: " and the strings.  Nothing is printed if descriptor 2 has become one that may hold
   the program's data.  */
#define DIAG(...) diag((const char *const[]){__VA_ARGS__, NULL})
void diag(const char *const *strings);

/* Context: start-up.  */
void diag_init(void);

/* The calling thread has an empty descriptor table, so it writes through /proc/self/fd/2.  */
void diag_use_proc_stderr(void);

#endif
