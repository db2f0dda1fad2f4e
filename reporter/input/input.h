/* Opening a profile, and the companion beside it.  */
#ifndef REPORTER_INPUT_INPUT_H
#define REPORTER_INPUT_INPUT_H

#include "gmonfmt/companion/companion_read.h"
#include "gmonfmt/gmon/gmon.h"
#include "reporter/util/mapped.h"

/* Where the companion of the profile at PATH would be; to be freed.  */
char *input_companion_path(const char *path);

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
    struct companion_image last; /* the image before that offset */
};

/* Open the profile at PATH.  "-" and pipes are read once and kept, so they too can be opened again.
   False after a message.  Either way, end with input_fini.  */
bool input_init(struct input *input, const char *path);
void input_fini(struct input *input);

/* From now on the profile at PATH and its companion are these bytes, whatever becomes of the files.
   All three must outlive every input.  */
void input_provide(const char *path, const struct buffer *gmon, const struct buffer *companion);

/* The next companion image that belongs to INPUT: there is one for each process in it, and for each
   program that the process ran.  It lasts until input_fini.  */
bool input_next_image(struct input *input, struct companion_image *image);

/* Whether FORMAT, the argument of -O, allows LAYOUT.  */
bool input_allows_layout(const char *format, enum gmon_layout layout);

/* HISTOGRAM's samples a second.  The old BSD layout gives none, and means the clock tick.  */
uint32_t input_rate(enum gmon_layout layout, const struct gmon_histogram *histogram);

/* Print "PATH: offset N: cause" for ERROR, and then REMEDY unless that is NULL.  Returns false.  */
bool input_fail(const char *path, const struct parse_error *error, const char *remedy);

#endif
