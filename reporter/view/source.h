/* Source files, found and split into lines, for the views that show them.  */
#ifndef REPORTER_SOURCE_H
#define REPORTER_SOURCE_H

#include "reporter/options/options.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

struct source {
    char *path;   /* where it was found */
    char **lines; /* line N is lines[N - 1]: users' text, with no line end, BOM or NUL */
    size_t line_count;
    time_t modified;
    char *text; /* what LINES point into */
};

/* Load the file that the debug info calls NAME.  Tried in turn: the prefix maps, last first; NAME
   itself; then ever shorter tails of NAME under each directory of -I and of GPROF_PATH.
   Returns NULL, or why it failed; SOURCE is then empty.  */
const char *source_init(struct source *source, const char *name, const struct options *options);
void source_fini(struct source *source);

/* Whether SOURCE changed after the object at OBJECT_PATH was built, so that lines may be off.  */
bool source_is_newer(const struct source *source, const char *object_path);

#endif
