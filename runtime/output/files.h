/* Putting a profile's two files on disk.  Async-signal-safe; one descriptor at a time.  */
#ifndef RUNTIME_OUTPUT_FILES_H
#define RUNTIME_OUTPUT_FILES_H

#include "gmonfmt/base/buffer.h"

/* Write GMON to PATH and COMPANION beside it.  Returns 0 or -errno.  Whenever this fails or is
   killed, either the earlier pair of files or the new one is there, whole.  */
long files_write_pair(const char *path, const struct buffer *gmon, struct buffer *companion);

struct mapped_file {
    uint8_t *bytes;
    size_t size;
};

/* The running executable's file; empty if it cannot be read.  */
struct mapped_file files_map_executable(void);

/* The companion of the profile at PATH; empty unless it has changed since that time of day.  */
struct mapped_file files_map_companion(const char *path, int64_t since_seconds);
void files_unmap(struct mapped_file file);

/* Rename a profile and its companion, unless either new name is taken.  Returns 0 or -errno.  */
long files_move_pair(const char *from, const char *to);

/* Context: start-up.  */
void files_init(void);

#endif
