/* Source files, found and split into lines, for the views that show them.  */
#ifndef REPORTER_SOURCE_H
#define REPORTER_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

/* Where to look for source that is no longer where it was compiled.  */
struct source_search {
    const char *const *directories; /* each a list separated by colons, as -I takes it */
    size_t directory_count;
    const char *const *prefix_maps; /* each OLD=NEW; the last that fits is tried first */
    size_t prefix_map_count;
};

struct source {
    char *path;   /* where it was found */
    char **lines; /* line N is lines[N - 1]: users' text, with no line end, BOM or NUL */
    size_t line_count;
    time_t modified;
    char *text; /* what LINES point into */
};

/* Load the file that the debug info calls NAME.  Tried in turn: the prefix maps, NAME itself, then
   ever shorter tails of NAME under each of SEARCH's directories and those of GPROF_PATH.
   Returns NULL, or why it failed; SOURCE is then empty.  */
const char *source_init(struct source *source, const char *name,
                        const struct source_search *search);
void source_fini(struct source *source);

/* Whether SOURCE changed after the object at OBJECT_PATH was built, so that lines may be off.  */
bool source_is_newer(const struct source *source, const char *object_path);

#endif
