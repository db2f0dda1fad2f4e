/* The parts of source files that a page carries: the functions that ran, and a little around them.
   All zeros is an empty set.  */
#ifndef REPORTER_EXPORT_EXCERPTS_H
#define REPORTER_EXPORT_EXCERPTS_H

#include "reporter/model/profile.h"
#include "reporter/view/source.h"

#include <stdio.h>

struct excerpts {
    struct excerpt_file *files;
    size_t file_count;
    struct map file_index, span_index;
};

/* Ask for LOCATION, which has a file, and for what lies between it and the others of its
   function.  Returns the file's number, counting from 0.  */
uint32_t excerpts_want(struct excerpts *excerpts, const struct profile *profile,
                       const struct location *location);

/* Write an array with {"name", "problem", "lines": {"NUMBER": "TEXT"}} for each file.  Nothing
   more may be asked for afterwards.  */
void excerpts_put_json(struct excerpts *excerpts, FILE *out, const struct options *options);

void excerpts_fini(struct excerpts *excerpts);

#endif
