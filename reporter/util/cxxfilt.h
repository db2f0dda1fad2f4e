/* The demanglers of binutils, through a c++filt that is started on first need and ends with us.  */
#ifndef REPORTER_CXXFILT_H
#define REPORTER_CXXFILT_H

#include <stddef.h>

enum cxxfilt_style {
    CXXFILT_RUST,
    CXXFILT_D,
    CXXFILT_ADA
};

/* The first LENGTH bytes of SYMBOL demangled, to be freed, or NULL if they are no such name.  If
   c++filt is missing or fails, that earns one line on standard error for each style.  */
char *cxxfilt(enum cxxfilt_style style, const char *symbol, size_t length);

#endif
