/* Tells the headers of the compiler, the standard libraries and installed packages from the user's
   own source.  Debug info does not record that, so it goes by where the file lies.  */
#ifndef REPORTER_UTIL_SYSTEM_HEADER_H
#define REPORTER_UTIL_SYSTEM_HEADER_H

#include <stdbool.h>

/* PATH is as the compiler saw it, and need not exist here.  */
bool is_system_header(const char *path);

#endif
