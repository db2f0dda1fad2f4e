/* Demangled names cut down to fit.  The page is given such names, and the browser cuts what is
   still too wide.  */
#ifndef REPORTER_UTIL_SHORTEN_H
#define REPORTER_UTIL_SHORTEN_H

/* NAME with its template arguments, and then its parameters, cut down until it fits in about WIDTH
   columns; to be freed.  */
char *shorten_types(const char *name, unsigned width);

/* NAME less as much of its return type and outer scopes as it takes for what stands before the
   parameters to fit WIDTH.  Operators and lambdas keep their scope.  */
const char *shorten_scopes(const char *name, unsigned width);

#endif
