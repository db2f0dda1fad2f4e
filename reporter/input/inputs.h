/* Finding and opening the files that runs left: each profile, and the companion beside it.  */
#ifndef REPORTER_INPUT_INPUTS_H
#define REPORTER_INPUT_INPUTS_H

#include "gmonfmt/companion_read.h"
#include "reporter/options/options.h"
#include "reporter/util/mapped.h"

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

/* False after a message if there is no PATH.  Where ranks or children left profiles in its place,
   the message gives the command that reads those.  */
bool input_exists(const char *path, const char *executable);

/* How many profiles the children of the process that wrote PATH seem to have left beside it.  */
size_t input_count_children(const char *path);

/* Is PATH a profile, a companion or a program, which no report should overwrite?  */
bool input_is_precious(const char *path);

struct input {
    const char *path;
    const uint8_t *data;
    size_t size;
    bool is_companion; /* the user named a companion, so DATA is no gmon.out */
    /* Set by input_next_image.  */
    char *companion_path;  /* NULL for standard input */
    const char *objection; /* what is wrong with the companion; NULL if it is merely absent */
    /* The rest is private.  */
    struct mapped file, companion;
    size_t companion_offset;
};

/* Open the profile at PATH.  "-" and pipes are read once and kept, so they too can be opened again.
   False after a message.  Either way, end with input_fini.  */
bool input_init(struct input *input, const char *path);
void input_fini(struct input *input);

/* The next companion image that belongs to INPUT: a run leaves one, and -s one for each process.
   It lasts until input_fini.  */
bool input_next_image(struct input *input, struct companion_image *image);

/* Print "PATH: offset N: cause" for ERROR, and then REMEDY unless that is NULL.  Returns false.  */
bool input_fail(const char *path, const struct parse_error *error, const char *remedy);

#endif
