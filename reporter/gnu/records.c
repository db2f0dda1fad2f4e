#include "reporter/gnu/records.h"

#include "reporter/input/search.h"
#include "reporter/util/diag.h"

#include <stdlib.h>
#include <string.h>

#define SCALE_TOLERANCE 1e-6

enum {
    LARGEST_COMMON_RATE = 1000000
};

/* One file on its way into a sum.  */
struct reading {
    struct records *records;
    enum rate_rule rule;
    enum gmon_layout layout;
    struct record_counts counts;
    struct parse_error error;
    uint32_t ignored_rate; /* 0, or one that RATE_OF_FIRST did not heed */
};

/* Add the bins in ITEMS, each times FACTOR.  */
static void add_bins(struct summed_histogram *sum, struct cursor items, uint64_t factor)
{
    struct gmon_bin *bins = NULL;
    size_t count = 0, old = 0;
    for (uint32_t index = 0; index < sum->shape.bin_count; index++) {
        uint64_t samples = cursor_u16(&items) * factor;
        if (old < sum->count && sum->bins[old].index == index)
            samples += sum->bins[old++].count;
        if (samples)
            *APPEND(bins, count) = (struct gmon_bin){index, samples};
    }
    free(sum->bins);
    sum->bins = bins;
    sum->count = count;
}

static uint64_t common_multiple(uint32_t a, uint32_t b)
{
    uint32_t divisor = a;
    for (uint32_t rest = b; rest;) {
        uint32_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return (uint64_t)(a / divisor) * b;
}

/* Make the sum's rate a multiple of RATE.  */
static bool raise_rate(struct records *records, uint32_t rate)
{
    uint64_t common = common_multiple(records->rate, rate);
    if (common == records->rate)
        return true;
    if (common > LARGEST_COMMON_RATE)
        return false;
    for (uint32_t i = 0; i < records->histogram_count; i++)
        for (size_t j = 0; j < records->histograms[i].count; j++)
            records->histograms[i].bins[j].count *= common / records->rate;
    records->rate = (uint32_t)common;
    return true;
}

/* Why SHAPE cannot be summed with OTHER, or NULL.  */
static const char *mismatch(const struct gmon_histogram *shape, const struct gmon_histogram *other)
{
    double difference = histogram_scale(shape) - histogram_scale(other);
    if (difference > SCALE_TOLERANCE || difference < -SCALE_TOLERANCE ||
        (shape->low == other->low && shape->high == other->high &&
         shape->bin_count != other->bin_count))
        return "histogram has bins of another width than an earlier one";
    if (strcmp(shape->dimension, other->dimension) != 0 ||
        shape->abbreviation != other->abbreviation)
        return "histogram is in another unit than an earlier one";
    return NULL;
}

static bool add_histogram(struct reading *reading, const struct gmon_record *record)
{
    struct records *records = reading->records;
    const struct gmon_histogram *shape = &record->histogram;
    if (!shape->bin_count)
        return true;
    uint32_t rate = input_rate(reading->layout, shape);
    if (!rate)
        return parse_fail(&reading->error, record->offset, "histogram has a sampling rate of 0");
    if (!records->histogram_count)
        records->rate = rate;

    uint32_t *number = map_at(&records->histogram_index, shape->low, shape->high);
    const struct summed_histogram *peer = *number ? &records->histograms[*number - 1] : NULL;
    if (!peer) {
        APPEND(records->histograms, records->histogram_count)->shape = *shape;
        *number = records->histogram_count;
        peer = records->histograms;
    }
    const char *cause = mismatch(shape, &peer->shape);
    if (cause)
        return parse_fail(&reading->error, record->offset, cause);

    bool exact = reading->rule == RATE_MULTIPLE;
    if (exact && !raise_rate(records, rate))
        return parse_fail(&reading->error, record->offset,
                          "sampling rate has no common multiple with the earlier ones up to 1 MHz");
    if (!exact && rate != records->rate)
        reading->ignored_rate = rate;
    add_bins(&records->histograms[*number - 1], record->items, exact ? records->rate / rate : 1);
    return true;
}

static bool add_arc(struct reading *reading, const struct gmon_record *record)
{
    struct records *records = reading->records;
    uint32_t *number = map_at(&records->arc_index, record->arc.from, record->arc.self);
    if (!*number) {
        *APPEND(records->arcs, records->arc_count) = record->arc;
        *number = records->arc_count;
        return true;
    }
    uint64_t *count = &records->arcs[*number - 1].count;
    return !__builtin_add_overflow(*count, record->arc.count, count) ||
           parse_fail(&reading->error, record->offset, "call count exceeds 64 bits");
}

static int by_low(const void *left, const void *right)
{
    const struct gmon_histogram *a = left, *b = right;
    return COMPARE(a->low, b->low);
}

static bool histograms_overlap(const struct records *records)
{
    struct gmon_histogram *shapes = xcalloc(records->histogram_count, sizeof *shapes);
    for (uint32_t i = 0; i < records->histogram_count; i++)
        shapes[i] = records->histograms[i].shape;
    array_sort(shapes, records->histogram_count, sizeof *shapes, by_low);
    bool overlap = false;
    for (uint32_t i = 1; i < records->histogram_count; i++)
        overlap |= shapes[i].low < shapes[i - 1].high;
    free(shapes);
    return overlap;
}

static bool add_records(struct reading *reading, struct gmon_reader *reader)
{
    uint32_t known_histograms = reading->records->histogram_count;
    struct gmon_record record;
    while (gmon_next(reader, &record, &reading->error)) {
        reading->counts.of_kind[record.kind]++;
        if (record.kind == GMON_BLOCKS)
            buffer_append(&reading->records->blocks, reader->cursor.data + record.offset,
                          reader->cursor.offset - record.offset);
        else if (!(record.kind == GMON_ARC ? add_arc : add_histogram)(reading, &record))
            return false;
    }
    if (reading->error.cause)
        return false;
    if (reading->records->histogram_count > known_histograms &&
        histograms_overlap(reading->records))
        return parse_fail(&reading->error, PARSE_NO_OFFSET,
                          "histograms overlap without being alike, as those of two builds do");
    return true;
}

static bool add_file(struct reading *reading, const struct input *input, const char *format)
{
    if (input->is_companion)
        return diag_fail("%s: a companion file; name the profile beside it", input->path);
    const struct elf_file *elf = &reading->records->executable.elf;
    struct gmon_reader reader;
    if (!gmon_open(&reader, input->data, input->size, elf->pointer_size, elf->big_endian,
                   &reading->error))
        return input_fail(input->path, &reading->error, NULL);
    if (!input_allows_layout(format, reader.layout))
        return diag_fail("%s: not in the layout that -O names", input->path);
    reading->layout = reader.layout;
    reading->counts.version = reader.version;
    if (!add_records(reading, &reader))
        return input_fail(input->path, &reading->error, NULL);
    if (reading->ignored_rate)
        diag("%s: sampled at %u Hz, but GNU gprof's rules count all samples at the first rate, "
             "%u Hz; times are wrong",
             input->path, reading->ignored_rate, reading->records->rate);
    return true;
}

bool records_init(struct records *records, const struct options *options, enum rate_rule rule,
                  records_visitor *visit, void *context)
{
    *records = (struct records){0};
    const char *cause = mapped_elf_init(&records->executable, options->executable);
    if (cause)
        return diag_fail("%s: %s", options->executable, cause);

    struct input_list list;
    bool ok = input_list_init(&list, &options->profiles);
    for (size_t i = 0; ok && i < list.count; i++) {
        struct reading reading = {.records = records, .rule = rule};
        struct input input;
        ok = input_init(&input, list.items[i].path) &&
             add_file(&reading, &input, options->file_format) &&
             (!visit || visit(context, &input, &reading.counts));
        input_fini(&input);
    }
    input_list_fini(&list);
    map_fini(&records->histogram_index);
    map_fini(&records->arc_index);
    return ok;
}

void records_fini(struct records *records)
{
    for (uint32_t i = 0; i < records->histogram_count; i++)
        free(records->histograms[i].bins);
    free(records->histograms);
    free(records->arcs);
    buffer_fini(&records->blocks);
    mapped_elf_fini(&records->executable);
}
