/* Finding the profiles that runs left.  */
#ifndef REPORTER_INPUT_SEARCH_H
#define REPORTER_INPUT_SEARCH_H

#include "reporter/options/options.h"

struct input_path {
    char *path;
    bool found; /* in a directory, rather than named by the user */
};

struct input_list {
    struct input_path *items;
    size_t count;
};

/* PATHS, with each directory replaced by the profiles in it.  A companion that is named together
   with its profile is left out.  False after a message.  Either way, end with input_list_fini.  */
bool input_list_init(struct input_list *list, const struct words *paths);
void input_list_fini(struct input_list *list);

/* The files of the current directory that have a name which the runtime gives by default, with
   gmon.out first.  End with input_list_fini.  */
void input_list_init_default(struct input_list *list);

/* False after a message if there is no PATH.  Where ranks or children left profiles in its place,
   the message gives the command that reads those.  */
bool input_exists(const char *path, const char *executable);

/* How many profiles the children of the process that wrote PATH seem to have left beside it.  */
size_t input_count_children(const char *path);

#endif
