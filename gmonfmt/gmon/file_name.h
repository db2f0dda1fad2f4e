/* A profile's name, from a pattern such as MCOUNTMT_OUT holds.  mcountmt(7) gives the rules.  */
#ifndef GMONFMT_GMON_FILE_NAME_H
#define GMONFMT_GMON_FILE_NAME_H

#include <stdbool.h>
#include <stddef.h>

struct file_name_fields {
    const char *pid, *rank, *host, *executable; /* for %p, %r, %h and %e */
    /* Other processes use the same pattern, so this is added where the pattern lacks it.  */
    bool needs_rank, needs_pid;
};

typedef void file_name_sink(void *out, const char *bytes, size_t size);

/* Whether each % is followed by a known letter or another %.  */
bool file_name_is_sound(const char *pattern);

/* Pass the name to ADD, piece by piece.  PATTERN is sound.  */
void file_name_expand(const char *pattern, const struct file_name_fields *fields,
                      file_name_sink *add, void *out);

#endif
