#include "gmonfmt/gmon/gmon.h"

#include "gmonfmt/gmon/gmon_wire.h"

#include <string.h>

enum {
    BSD44_VERSION = 0x51879
};

static bool open_gnu(struct gmon_reader *reader, struct parse_error *error)
{
    struct cursor *cursor = &reader->cursor;
    cursor_bytes(cursor, GMON_MAGIC_SIZE);
    reader->version = cursor_u32(cursor);
    const uint8_t *mark = cursor_bytes(cursor, GMON_MARK_SIZE);
    uint64_t nonce = cursor_u64(cursor);
    if (!mark || cursor->failed)
        return parse_fail(error, 0, "header is cut short");
    if (reader->version == __builtin_bswap32(GMON_VERSION))
        return parse_fail(error, PARSE_NO_OFFSET, "the byte order is not that of the executable");
    if (reader->version > GMON_VERSION)
        return parse_fail(error, GMON_MAGIC_SIZE, "unknown version of the gmon.out format");
    reader->has_companion = memcmp(mark, GMON_COMPANION_MARK, GMON_MARK_SIZE) == 0;
    reader->nonce = reader->has_companion ? nonce : 0;
    return true;
}

/* A BSD file begins with its one histogram.  The old layout has no magic number, so whatever does
   not add up is taken for some other kind of file.  */
static bool read_bsd_histogram(struct gmon_reader *reader, struct gmon_record *record,
                               struct parse_error *error)
{
    struct cursor *cursor = &reader->cursor;
    struct gmon_histogram *histogram = &record->histogram;
    *histogram = (struct gmon_histogram){.dimension = "seconds", .abbreviation = 's'};
    histogram->low = cursor_addr(cursor);
    histogram->high = cursor_addr(cursor);
    uint32_t end = cursor_u32(cursor);
    struct cursor ahead = *cursor;
    reader->layout = cursor_u32(&ahead) == BSD44_VERSION ? GMON_LAYOUT_BSD44 : GMON_LAYOUT_BSD;
    if (reader->layout == GMON_LAYOUT_BSD44) {
        *cursor = ahead;
        histogram->rate = cursor_u32(cursor);
        cursor_bytes(cursor, GMON_SPARE_SIZE);
        if (cursor->failed || end > cursor->end)
            return parse_fail(error, 0, "histogram is cut short");
    }
    if (cursor->failed || histogram->high < histogram->low || end < cursor->offset ||
        end > cursor->end || end % 2)
        return parse_fail(error, PARSE_NO_OFFSET, "not a gmon.out file");
    record->kind = GMON_HISTOGRAM;
    histogram->bin_count = (uint32_t)(end - cursor->offset) / 2;
    record->items = cursor_take(cursor, end - cursor->offset);
    return true;
}

bool gmon_has_magic(const uint8_t *data, size_t size)
{
    return size >= GMON_MAGIC_SIZE && memcmp(data, GMON_MAGIC, GMON_MAGIC_SIZE) == 0;
}

bool gmon_open(struct gmon_reader *reader, const uint8_t *data, size_t size, unsigned pointer_size,
               bool big_endian, struct parse_error *error)
{
    *error = (struct parse_error){0};
    *reader = (struct gmon_reader){.cursor = cursor_make(data, size, pointer_size, big_endian)};
    if (size == 0)
        return parse_fail(error, PARSE_NO_OFFSET, "the file is empty");
    if (memcmp(data, GMON_MAGIC, size < GMON_MAGIC_SIZE ? size : GMON_MAGIC_SIZE) == 0)
        return open_gnu(reader, error);

    struct gmon_reader trial = *reader;
    struct gmon_record record;
    if (!read_bsd_histogram(&trial, &record, error))
        return false;
    reader->layout = trial.layout;
    return true;
}

static bool read_histogram(struct cursor *cursor, struct gmon_record *record,
                           struct parse_error *error)
{
    struct gmon_histogram *histogram = &record->histogram;
    record->kind = GMON_HISTOGRAM;
    histogram->low = cursor_addr(cursor);
    histogram->high = cursor_addr(cursor);
    histogram->bin_count = cursor_u32(cursor);
    histogram->rate = cursor_u32(cursor);
    for (size_t i = 0; i < GMON_DIMENSION_SIZE; i++)
        histogram->dimension[i] = (char)cursor_u8(cursor);
    histogram->abbreviation = (char)cursor_u8(cursor);
    record->items = cursor_take(cursor, UINT64_C(2) * histogram->bin_count);
    if (cursor->failed)
        return parse_fail(error, record->offset, "histogram is cut short");
    if (histogram->high < histogram->low)
        return parse_fail(error, record->offset, "histogram ends before it begins");
    return true;
}

static bool read_arc(struct cursor *cursor, unsigned count_size, struct gmon_record *record,
                     struct parse_error *error)
{
    record->kind = GMON_ARC;
    record->arc.from = cursor_addr(cursor);
    record->arc.self = cursor_addr(cursor);
    record->arc.count = cursor_uint(cursor, count_size);
    return !cursor->failed || parse_fail(error, record->offset, "call arc is cut short");
}

static bool read_blocks(struct gmon_reader *reader, struct gmon_record *record,
                        struct parse_error *error)
{
    struct cursor *cursor = &reader->cursor;
    if (reader->version == 0)
        return parse_fail(error, record->offset, "basic blocks of version 0 are not supported");
    record->kind = GMON_BLOCKS;
    record->block_count = cursor_u32(cursor);
    record->items = cursor_take(cursor, UINT64_C(2) * cursor->pointer_size * record->block_count);
    return !cursor->failed || parse_fail(error, record->offset, "basic blocks are cut short");
}

bool gmon_next(struct gmon_reader *reader, struct gmon_record *record, struct parse_error *error)
{
    struct cursor *cursor = &reader->cursor;
    *error = (struct parse_error){0};
    if (!cursor_left(cursor))
        return false;
    *record = (struct gmon_record){.offset = cursor->offset};
    if (reader->layout != GMON_LAYOUT_GNU)
        return record->offset ? read_arc(cursor, cursor->pointer_size, record, error)
                              : read_bsd_histogram(reader, record, error);
    switch (cursor_u8(cursor)) {
    case GMON_HISTOGRAM:
        return read_histogram(cursor, record, error);
    case GMON_ARC:
        return read_arc(cursor, sizeof(uint32_t), record, error);
    case GMON_BLOCKS:
        return read_blocks(reader, record, error);
    default:
        return parse_fail(error, record->offset, "unknown kind of record");
    }
}
