/* The bytes of gmon.out.  The file states neither its pointer size (4 or 8) nor its byte order:
   both come from the executable.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_GMON_GMON_H
#define GMONFMT_GMON_GMON_H

#include "gmonfmt/base/buffer.h"
#include "gmonfmt/base/cursor.h"

enum {
    GMON_DIMENSION_SIZE = 15,
    /* A bin above 65,535 is written by repeating the histogram.  This is the most bytes to spend on
       whole repeats; see gmon_put_histogram.  */
    GMON_WHOLE_REPEAT_BYTES = 1 << 25,
    /* A count whose repeated records would take a file past this size makes the writing fail.  It
       is room for 10^16 calls or 10^10 samples.  */
    GMON_MOST_BYTES = 1 << 28
};

enum gmon_layout {
    GMON_LAYOUT_GNU,
    GMON_LAYOUT_BSD,
    GMON_LAYOUT_BSD44
};

/* The numbers are the tags in the file.  */
enum gmon_kind {
    GMON_HISTOGRAM,
    GMON_ARC,
    GMON_BLOCKS
};

struct gmon_histogram {
    uint64_t low, high; /* HIGH is exclusive */
    uint32_t bin_count;
    uint32_t rate; /* samples a second; 0 in the old BSD layout, which does not say */
    char dimension[GMON_DIMENSION_SIZE + 1];
    char abbreviation;
};

struct gmon_arc {
    uint64_t from, self, count;
};

/* Records are returned in the order of the file.  The caller must sum repeated ones.  */
struct gmon_record {
    enum gmon_kind kind;
    size_t offset;
    struct gmon_histogram histogram;
    struct gmon_arc arc;
    uint32_t block_count;
    /* A histogram's bins, one cursor_u16 each, or the basic blocks, two cursor_addr each (address
       and count).  They are known to be all there.  */
    struct cursor items;
};

struct gmon_reader {
    enum gmon_layout layout;
    uint32_t version;   /* of the GNU layout */
    bool has_companion; /* it was written together with a companion */
    uint64_t nonce;     /* with HAS_COMPANION */
    struct cursor cursor;
};

/* Whether DATA begins as the GNU layout does.  */
bool gmon_has_magic(const uint8_t *data, size_t size);

bool gmon_open(struct gmon_reader *reader, const uint8_t *data, size_t size, unsigned pointer_size,
               bool big_endian, struct parse_error *error);

/* The next record.  False at the end, where ERROR's cause is NULL, and on bad input.  */
bool gmon_next(struct gmon_reader *reader, struct gmon_record *record, struct parse_error *error);

/* Writing gives the GNU layout.  Check OUT's failure flag at the end.  */
struct gmon_writer {
    struct buffer *out;
    unsigned pointer_size;
    bool big_endian;
};

/* One bin that is not empty.  */
struct gmon_bin {
    uint64_t index;
    uint64_t count;
};

/* NONCE is NULL for a file that will have no companion.  */
void gmon_put_header(const struct gmon_writer *writer, const uint64_t *nonce);

/* Write HISTOGRAM as often as its largest bin needs.  BINS name each index at most once.  Past
   GMON_WHOLE_REPEAT_BYTES, only the small ranges that have samples are written, each as often as it
   needs.  GNU gprof reads that as well, but will not sum it with a whole histogram.  */
void gmon_put_histogram(const struct gmon_writer *writer, const struct gmon_histogram *histogram,
                        const struct gmon_bin *bins, size_t count);

/* Write ARC as often as its count needs, and at least once.  */
void gmon_put_arc(const struct gmon_writer *writer, const struct gmon_arc *arc);

#endif
