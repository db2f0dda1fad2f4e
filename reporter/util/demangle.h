/* Symbols as people write them.  The system's C++ library demangles C++, and c++filt the rest.
   Where either is missing, the first name that needs it earns a line on standard error.  */
#ifndef REPORTER_DEMANGLE_H
#define REPORTER_DEMANGLE_H

#include <stdbool.h>

/* SYMBOL demangled as GNU gprof would, to be freed, or NULL if it is of neither C++ nor Rust.  */
char *demangle(const char *symbol);

/* The same with D, and with a coroutine's body named after the coroutine.  Ada's names look like
   C's, so the caller says whether SYMBOL is one.  */
char *demangle_any(const char *symbol, bool is_ada);

/* Whether SYMBOL has the shape of a mangled name of Ada.  */
bool demangle_may_be_ada(const char *symbol);

#endif
