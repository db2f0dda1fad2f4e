/* The parts of a demangled name that people leave out when they type it.  */
#ifndef REPORTER_CXX_NAME_H
#define REPORTER_CXX_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* The length of a word at AT whose brackets hold no types, such as "operator<<"; else 0.  */
size_t cxx_name_literal(const char *at);

/* Whether TYPED is NAME, less any of its return type, template arguments, ABI tags and parameters.
 */
bool cxx_name_matches(const char *typed, const char *name);

/* NAME without all of those, to be freed.  */
char *cxx_name_bare(const char *name);

/* TYPED as a pattern for fnmatch, to be freed, or NULL if it has no wildcard.  The star of a
   pointer type or of operator* is none.  */
char *cxx_name_glob(const char *typed);

/* Whether such a GLOB fits NAME, with or without its return type and parameters.  */
bool cxx_name_fits_glob(const char *glob, const char *name);

#endif
