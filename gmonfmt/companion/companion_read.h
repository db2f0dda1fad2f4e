/* Reading the companion file, one thread at a time.  Strings and byte runs point into the image,
   which must outlive them.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_COMPANION_COMPANION_READ_H
#define GMONFMT_COMPANION_COMPANION_READ_H

#include "gmonfmt/base/cursor.h"
#include "gmonfmt/companion/companion.h"

enum companion_match {
    COMPANION_MATCHES,
    COMPANION_STALE,   /* sound, but written with another gmon.out */
    COMPANION_FOREIGN, /* not a companion at all */
    COMPANION_NEWER,   /* of a version that this reader does not know */
    COMPANION_DAMAGED  /* cut short, or its checksum is wrong */
};

/* Find in FILE the sound image that is tied to GMON, or the first image if GMON is NULL.  What
   follows that image is ignored.  Any other result comes with an ERROR.  */
enum companion_match companion_select(struct companion_image *image, const uint8_t *file,
                                      size_t file_size, const uint8_t *gmon, size_t gmon_size,
                                      struct parse_error *error);

/* Whether two images from companion_select are tied to the same gmon.out.  */
bool companion_same_gmon(struct companion_image a, struct companion_image b);

/* Take the first image off REST, whatever it is tied to.  False unless that is a sound one.  */
bool companion_next_image(struct companion_image *rest, struct companion_image *image);

struct companion_reader {
    struct companion_process process;
    /* Set this to leave threads' arcs undecoded, and with them their ticks, which come later.  */
    bool skips_arcs;
    /* The rest is private.  */
    struct cursor records, objects, threads;
    struct buffer arcs, nodes, blames;
};

/* Start on an image from companion_select, or one that lacks only companion_finish.  The reader
   needs companion_reader_fini whatever the result.  */
bool companion_reader_init(struct companion_reader *reader, struct companion_image image,
                           struct parse_error *error);
void companion_reader_fini(struct companion_reader *reader);

/* Objects and threads are two independent sequences.  Each function returns false at the end,
   where ERROR's cause is NULL, and on bad input or lack of memory.  An object's number is from 1 to
   PLACE_MAX_OBJECT, but a place may name an object that has no record.  A thread's arcs and nodes
   last until the next thread is read; each node's kind is known and its parent comes before it.  */
bool companion_next_object(struct companion_reader *reader, struct companion_object *object,
                           struct parse_error *error);
bool companion_next_thread(struct companion_reader *reader, struct companion_thread *thread,
                           struct parse_error *error);

/* Make LOCKS the process's struct companion_lock, each of a known kind.  False on bad input or lack
   of memory.  Does not move READER on.  */
bool companion_read_locks(const struct companion_reader *reader, struct buffer *locks,
                          struct parse_error *error);

/* The executable's record, with an empty path if there is none.  Does not move READER on.  */
struct companion_object companion_executable(const struct companion_reader *reader);

/* The bytes of all the records that follow the process record.  */
struct companion_image companion_other_records(const struct companion_reader *reader);

#endif
