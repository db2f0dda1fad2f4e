/* C++ names as people write them.  */
#ifndef REPORTER_DEMANGLE_H
#define REPORTER_DEMANGLE_H

/* SYMBOL demangled by the system's C++ library, to be freed, or NULL if it is no C++ name.  Where
   the system has no such library, the first C++ name earns a line on standard error.  */
char *demangle(const char *symbol);

/* A demangled NAME with its template arguments, and then its parameters, cut down until it fits in
   about WIDTH columns; to be freed.  */
char *demangle_shorten(const char *name, unsigned width);

#endif
