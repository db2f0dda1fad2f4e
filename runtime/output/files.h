/* Putting a profile's two files on disk.  Async-signal-safe; one descriptor at a time.  */
#ifndef RUNTIME_OUTPUT_FILES_H
#define RUNTIME_OUTPUT_FILES_H

#include "gmonfmt/base/buffer.h"

/* Write GMON to PATH and COMPANION beside it.  Returns 0 or -errno.  Whenever this fails or is
   killed, either the earlier pair of files or the new one is there, whole.  Of several processes
   that write to one path at once, one's pair remains.  If GMON is empty, COMPANION alone goes to
   PATH.  */
long files_write_pair(const char *path, const struct buffer *gmon, struct buffer *companion);

/* Tell mtgprof --run that PATH, in its spool, was not written because of ERROR, a -errno.  Returns
   0 or -errno.  */
long files_mark_failure(const char *path, long error);

/* The companion of the profile at PATH; empty unless it has changed since that time of day.  */
struct buffer files_read_companion(const char *path, int64_t since_seconds);

/* Rename a profile and its companion, unless either new name is taken.  Returns 0 or -errno.  */
long files_move_pair(const char *from, const char *to);

/* Open PATH for reading, with FLAGS such as O_NOFOLLOW.  Returns the descriptor or -errno.  */
long files_open(const char *path, int flags);

/* Append to BYTES the file that files_open opens.  Returns 0 or -errno.  */
long files_append(struct buffer *bytes, const char *path, int flags);

#endif
