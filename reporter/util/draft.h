/* A file that is written under a hidden name, and renamed once it is whole.  */
#ifndef REPORTER_UTIL_DRAFT_H
#define REPORTER_UTIL_DRAFT_H

#include "gmonfmt/base/buffer.h"

/* Write BYTES to a hidden file beside PATH, with TAG in its name.  That name, to be freed, goes to
   DRAFT.  Returns 0 or an errno.  */
int draft_write(char **draft, const char *path, const struct buffer *bytes, uint64_t tag);

#endif
