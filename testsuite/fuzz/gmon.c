/* The input is a gmon.out, read with each word size and byte order.  Its arcs and histograms are
   written again, and that must read back.  */
#include "gmonfmt/gmon/gmon.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void copy_histogram(const struct gmon_writer *writer, struct gmon_record *record)
{
    struct buffer bins = {0};
    for (uint32_t i = 0; i < record->histogram.bin_count; i++) {
        struct gmon_bin bin = {i, cursor_u16(&record->items)};
        if (bin.count)
            buffer_append(&bins, &bin, sizeof bin);
    }
    gmon_put_histogram(writer, &record->histogram, (const struct gmon_bin *)bins.data,
                       bins.size / sizeof(struct gmon_bin));
    buffer_fini(&bins);
}

/* Copy the file as far as it is sound, and say whether that is all of it.  */
static bool copy(const struct gmon_writer *writer, const uint8_t *data, size_t size)
{
    struct gmon_reader reader;
    struct gmon_record record;
    struct parse_error error;
    bool opened = gmon_open(&reader, data, size, writer->pointer_size, writer->big_endian, &error);
    gmon_put_header(writer, opened && reader.has_companion ? &reader.nonce : NULL);
    while (opened && gmon_next(&reader, &record, &error)) {
        if (record.kind == GMON_HISTOGRAM) {
            copy_histogram(writer, &record);
        } else if (record.kind == GMON_ARC) {
            /* The BSD layouts can claim counts that take all of GMON_MOST_BYTES.  */
            record.arc.count %= UINT64_C(1) << 34;
            gmon_put_arc(writer, &record.arc);
        } else {
            cursor_bytes(&record.items, UINT64_C(2) * writer->pointer_size * record.block_count);
        }
        if (record.items.failed || cursor_left(&record.items))
            abort();
    }
    return !error.cause;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (unsigned kind = 0; kind < 4; kind++) {
        struct buffer first = {0};
        struct buffer second = {0};
        struct gmon_writer writer = {&first, kind & 1 ? 4 : 8, kind & 2};
        copy(&writer, data, size);
        writer.out = &second;
        if (!copy(&writer, first.data, first.size) || first.size != second.size ||
            __builtin_memcmp(first.data, second.data, first.size) != 0)
            abort();
        buffer_fini(&first);
        buffer_fini(&second);
    }
    return 0;
}
