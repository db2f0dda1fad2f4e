#include "gmonfmt/gmon.h"

#include "gmonfmt/gmon_wire.h"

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
    /* In two halves, as twice the count need not fit a size_t.  */
    size_t start = writer->out->size;
    buffer_extend(writer->out, histogram->bin_count);
    return buffer_extend(writer->out, histogram->bin_count) ? writer->out->data + start : NULL;
}

void gmon_put_histogram(const struct gmon_writer *writer, const struct gmon_histogram *histogram,
                        const struct gmon_bin *bins, size_t count)
{
    bool more = true;
    for (uint64_t written = 0; more; written += UINT16_MAX) {
        uint8_t *bytes = put_empty_histogram(writer, histogram);
        more = false;
        for (size_t i = 0; bytes && i < count; i++) {
            if (bins[i].count <= written || bins[i].index >= histogram->bin_count)
                continue;
            uint64_t left = bins[i].count - written;
            store(writer, bytes + 2 * bins[i].index, left < UINT16_MAX ? left : UINT16_MAX, 2);
            more |= left > UINT16_MAX;
        }
    }
}

void gmon_put_arc(const struct gmon_writer *writer, const struct gmon_arc *arc)
{
    uint64_t left = arc->count;
    do {
        uint64_t part = left < UINT32_MAX ? left : UINT32_MAX;
        put(writer, GMON_ARC, 1);
        put(writer, arc->from, writer->pointer_size);
        put(writer, arc->self, writer->pointer_size);
        put(writer, part, sizeof(uint32_t));
        left -= part;
    } while (left && !writer->out->failed);
}
