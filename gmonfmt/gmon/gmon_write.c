#include "gmonfmt/gmon/gmon.h"

#include "gmonfmt/base/sort.h"
#include "gmonfmt/gmon/gmon_wire.h"

enum {
    LARGEST_HEAD = 41, /* of a histogram, with 64-bit addresses */
    PIECE_BINS = 256
};

static void store(const struct gmon_writer *writer, uint8_t *bytes, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++, value >>= 8)
        bytes[writer->big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static void put(const struct gmon_writer *writer, uint64_t value, unsigned size)
{
    uint8_t *bytes = buffer_extend(writer->out, size);
    if (bytes)
        store(writer, bytes, value, size);
}

void gmon_put_header(const struct gmon_writer *writer, const uint64_t *nonce)
{
    buffer_append(writer->out, GMON_MAGIC, GMON_MAGIC_SIZE);
    put(writer, GMON_VERSION, sizeof(uint32_t));
    if (nonce) {
        buffer_append(writer->out, GMON_COMPANION_MARK, GMON_MARK_SIZE);
        put(writer, *nonce, sizeof *nonce);
    } else {
        buffer_extend(writer->out, GMON_SPARE_SIZE);
    }
}

/* Add a record whose bins are all zero, and return them, or NULL.  */
static uint8_t *put_empty_histogram(const struct gmon_writer *writer,
                                    const struct gmon_histogram *histogram)
{
    put(writer, GMON_HISTOGRAM, 1);
    put(writer, histogram->low, writer->pointer_size);
    put(writer, histogram->high, writer->pointer_size);
    put(writer, histogram->bin_count, sizeof(uint32_t));
    put(writer, histogram->rate, sizeof(uint32_t));
    buffer_append(writer->out, histogram->dimension, GMON_DIMENSION_SIZE);
    buffer_append(writer->out, &histogram->abbreviation, 1);
    /* Extend the buffer in two steps, since twice the bin count may overflow a size_t.  */
    size_t start = writer->out->size;
    buffer_extend(writer->out, histogram->bin_count);
    return buffer_extend(writer->out, histogram->bin_count) ? writer->out->data + start : NULL;
}

static uint64_t records_for(uint64_t count, uint64_t most)
{
    return count ? (count - 1) / most + 1 : 1;
}

static uint64_t histogram_records(const struct gmon_bin *bins, size_t count)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = bins[i].count > largest ? bins[i].count : largest;
    return records_for(largest, UINT16_MAX);
}

/* Whether a record of SIZE bytes can be written RECORDS times within GMON_MOST_BYTES.  If not, mark
   the output as failed.  */
static bool may_repeat(const struct gmon_writer *writer, uint64_t records, uint64_t size)
{
    struct buffer *out = writer->out;
    if (records > 1 &&
        (out->size > GMON_MOST_BYTES || records - 1 > (GMON_MOST_BYTES - out->size) / size))
        out->failed = true;
    return !out->failed;
}

static uint64_t histogram_size(const struct gmon_histogram *histogram)
{
    return LARGEST_HEAD + UINT64_C(2) * histogram->bin_count;
}

/* Write HISTOGRAM as often as its largest bin needs.  Its bin 0 has the index FIRST in BINS.  */
static void put_repeatedly(const struct gmon_writer *writer, const struct gmon_histogram *histogram,
                           uint64_t first, const struct gmon_bin *bins, size_t count)
{
    uint64_t records = histogram_records(bins, count);
    if (!may_repeat(writer, records, histogram_size(histogram)))
        return;
    for (uint64_t written = 0; records--; written += UINT16_MAX) {
        uint8_t *bytes = put_empty_histogram(writer, histogram);
        if (!bytes)
            return;
        for (size_t i = 0; i < count; i++) {
            uint64_t index = bins[i].index - first;
            uint64_t left = bins[i].count > written ? bins[i].count - written : 0;
            if (left && index < histogram->bin_count)
                store(writer, bytes + 2 * index, left < UINT16_MAX ? left : UINT16_MAX, 2);
        }
    }
}

/* GNU gprof takes records that are identical or disjoint, so the pieces lie on a fixed grid.  */
static void put_in_pieces(const struct gmon_writer *writer, const struct gmon_histogram *whole,
                          const struct gmon_bin *unsorted, size_t count)
{
    struct buffer sorted = {0};
    buffer_append(&sorted, unsorted, count * sizeof *unsorted);
    writer->out->failed |= !sort_by_key(&sorted, sizeof *unsorted);
    const struct gmon_bin *bins = (const struct gmon_bin *)sorted.data;
    uint64_t width = (whole->high - whole->low) / whole->bin_count;
    for (size_t i = 0; !writer->out->failed && i < count && bins[i].index < whole->bin_count;) {
        uint64_t first = bins[i].index / PIECE_BINS * PIECE_BINS;
        uint64_t rest = whole->bin_count - first;
        struct gmon_histogram piece = *whole;
        piece.bin_count = rest < PIECE_BINS ? (uint32_t)rest : PIECE_BINS;
        piece.low += first * width;
        piece.high = piece.low + piece.bin_count * width;
        size_t end = sort_rank(&sorted, sizeof *bins, first + PIECE_BINS - 1);
        put_repeatedly(writer, &piece, first, bins + i, end - i);
        i = end;
    }
    buffer_fini(&sorted);
}

void gmon_put_histogram(const struct gmon_writer *writer, const struct gmon_histogram *histogram,
                        const struct gmon_bin *bins, size_t count)
{
    /* Only bins of a whole number of GNU gprof's two-byte units keep their bounds in a piece.  */
    bool divisible = histogram->bin_count &&
                     (histogram->high - histogram->low) % (UINT64_C(2) * histogram->bin_count) == 0;
    if (divisible &&
        histogram_records(bins, count) - 1 > GMON_WHOLE_REPEAT_BYTES / histogram_size(histogram))
        put_in_pieces(writer, histogram, bins, count);
    else
        put_repeatedly(writer, histogram, 0, bins, count);
}

void gmon_put_arc(const struct gmon_writer *writer, const struct gmon_arc *arc)
{
    uint64_t records = records_for(arc->count, UINT32_MAX);
    if (!may_repeat(writer, records, 1 + 2 * writer->pointer_size + sizeof(uint32_t)))
        return;
    for (uint64_t left = arc->count; records--; left -= UINT32_MAX) {
        put(writer, GMON_ARC, 1);
        put(writer, arc->from, writer->pointer_size);
        put(writer, arc->self, writer->pointer_size);
        put(writer, left < UINT32_MAX ? left : UINT32_MAX, sizeof(uint32_t));
    }
}
