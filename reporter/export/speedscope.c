/* --format=speedscope: a "sampled" profile for each part, with its stacks in the order of time,
 * over one table of frames.  */
#include "reporter/analysis/sequence.h"
#include "reporter/export/export.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* In all samples together: some 50 MB of JSON.  */
    MOST_FRAMES = 16 << 20
};

/* The functions in use, in the order in which they were met.  */
struct frames {
    uint32_t *functions;
    size_t count;
    struct map index;
};

static uint32_t frame_number(struct frames *frames, uint32_t function)
{
    uint32_t *number = map_at(&frames->index, function, 0);
    if (!*number) {
        *APPEND(frames->functions, frames->count) = function;
        *number = (uint32_t)frames->count;
    }
    return *number - 1;
}

/* A stack, and the time that it goes on for.  */
struct sample {
    uint32_t stack;
    double seconds;
};

struct samples {
    struct sample *items;
    size_t count;
};

/* The entries of SEQUENCE, with equal stacks joined if they are adjacent or in one group of GROUP
   entries.  Returns how many frames they have.  */
static uint64_t join_entries(struct samples *samples, const struct sequence *sequence,
                             const uint32_t *depths, size_t group)
{
    size_t *latest = xcalloc(sequence->stacks.frame_count + 1, sizeof *latest); /* 1 + an index */
    size_t joinable = 1;
    uint64_t frames = 0;
    for (size_t i = 0; i < sequence->timeline.entry_count; i++) {
        const struct timeline_entry *entry = &sequence->timeline.entries[i];
        if (i % group == 0 && samples->count)
            joinable = samples->count;
        if (latest[entry->frame] < joinable) {
            APPEND(samples->items, samples->count)->stack = entry->frame;
            latest[entry->frame] = samples->count;
            frames += depths[entry->frame];
        }
        samples->items[latest[entry->frame] - 1].seconds += cost_seconds(entry->cost);
    }
    free(latest);
    return frames;
}

/* The format spells out every sample's stack, so deep stacks or a long run get a coarser order.  */
static struct samples order_samples(const struct sequence *sequence, const uint32_t *depths,
                                    uint64_t most_frames)
{
    for (size_t group = 1;; group *= 4) {
        struct samples samples = {0};
        if (join_entries(&samples, sequence, depths, group) <= most_frames ||
            group >= sequence->timeline.entry_count)
            return samples;
        free(samples.items);
    }
}

/* Give each stack the time that it has in every other format, which thinned entries only estimate.
   The stacks that have no entry, as without a timeline, come last.  */
static void make_totals_exact(struct samples *samples, const struct sequence *sequence)
{
    double *sums = xcalloc(sequence->stacks.frame_count + 1, sizeof *sums);
    for (size_t i = 0; i < samples->count; i++)
        sums[samples->items[i].stack] += samples->items[i].seconds;
    for (struct sample *it = samples->items; it < samples->items + samples->count; it++)
        if (it->seconds > 0)
            it->seconds *=
                cost_seconds(sequence_frame(sequence, it->stack)->self) / sums[it->stack];
    for (uint32_t stack = 1; stack <= sequence->stacks.frame_count; stack++)
        if (!(sums[stack] > 0))
            *APPEND(samples->items, samples->count) =
                (struct sample){stack, cost_seconds(sequence_frame(sequence, stack)->self)};
    free(sums);
}

/* Each sample's microseconds, to be freed.  A stack's are rounded together, so that no error adds
   up.  */
static uint64_t *round_weights(const struct samples *samples, const struct sequence *sequence)
{
    uint64_t *weights = xcalloc(samples->count, sizeof *weights);
    struct cost *sums = xcalloc(sequence->stacks.frame_count + 1, sizeof *sums);
    for (size_t i = 0; i < samples->count; i++) {
        struct cost *sum = &sums[samples->items[i].stack];
        uint64_t before = cost_microseconds(*sum);
        sum->running += samples->items[i].seconds;
        weights[i] = cost_microseconds(*sum) - before;
    }
    free(sums);
    return weights;
}

static void put_stack(FILE *out, const struct sequence *sequence, uint32_t stack, uint32_t depth,
                      struct frames *frames)
{
    uint32_t *functions = xcalloc(depth, sizeof *functions);
    for (uint32_t at = depth; stack; stack = sequence_frame(sequence, stack)->parent)
        functions[--at] = sequence_frame(sequence, stack)->location;
    for (uint32_t at = 0; at < depth; at++)
        fprintf(out, "%c%" PRIu32, at ? ',' : '[', frame_number(frames, functions[at]));
    putc(']', out);
    free(functions);
}

static void put_weights(FILE *out, const uint64_t *weights, size_t count)
{
    uint64_t sum = 0;
    fputs("\"weights\": [", out);
    for (size_t i = 0; i < count; i++) {
        if (weights[i])
            fprintf(out, "%s%" PRIu64, sum ? "," : "", weights[i]);
        sum += weights[i];
    }
    fprintf(out, "],\n\"startValue\": 0, \"endValue\": %" PRIu64, sum);
}

static void put_samples(const struct report *report, const struct sequence *sequence,
                        struct frames *frames)
{
    FILE *out = report->out;
    uint32_t *depths = xcalloc(sequence->stacks.frame_count + 1, sizeof *depths);
    for (uint32_t stack = 1; stack <= sequence->stacks.frame_count; stack++)
        depths[stack] = depths[sequence_frame(sequence, stack)->parent] + 1;
    struct samples samples = order_samples(sequence, depths, MOST_FRAMES / report->part_count);
    make_totals_exact(&samples, sequence);
    uint64_t *weights = round_weights(&samples, sequence);

    const char *separator = "";
    fputs("\"samples\": [", out);
    for (size_t i = 0; i < samples.count; i++) {
        if (!weights[i])
            continue;
        fputs(separator, out);
        put_stack(out, sequence, samples.items[i].stack, depths[samples.items[i].stack], frames);
        separator = ",\n";
    }
    fputs("],\n", out);
    put_weights(out, weights, samples.count);
    free(weights);
    free(samples.items);
    free(depths);
}

static void put_frame(const struct report *report, uint32_t index)
{
    const struct function *function = &report->profile->functions[index];
    char *label = view_label(report->profile, index);
    fputs("{\"name\": ", report->out);
    text_put_json(report->out, label);
    free(label);
    if (function->file) {
        fputs(", \"file\": ", report->out);
        text_put_json(report->out, function->file);
        fprintf(report->out, ", \"line\": %" PRIu32, function->line);
    }
    putc('}', report->out);
}

int export_speedscope(const struct report *report)
{
    FILE *out = report->out;
    fputs("{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\",\n"
          "\"exporter\": \"mtgprof@" PACKAGE_VERSION "\", \"name\": ",
          out);
    char *stretch = view_stretch(report->profile);
    char *name = xformat("%s%s", text_base_name(report->profile->executable), stretch);
    text_put_json(out, name);
    free(name);
    free(stretch);
    fputs(",\n\"profiles\": [", out);

    struct frames frames = {0};
    for (size_t i = 0; i < report->part_count; i++) {
        struct tally tally;
        tally_init(&tally, report->profile, &report->parts[i], TALLY_EXPORT);
        fprintf(out,
                "%s\n{\"type\": \"sampled\", \"unit\": \"microseconds\", \"name\": ", i ? "," : "");
        text_put_json(out, report->parts[i].label);
        fputs(",\n", out);
        struct sequence sequence;
        sequence_init(&sequence, &report->parts[i], &tally);
        put_samples(report, &sequence, &frames);
        sequence_fini(&sequence);
        putc('}', out);
        tally_fini(&tally);
    }

    fputs("],\n\"shared\": {\"frames\": [", out);
    for (size_t i = 0; i < frames.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_frame(report, frames.functions[i]);
    }
    fputs("]}}\n", out);
    free(frames.functions);
    map_fini(&frames.index);
    return EXIT_SUCCESS;
}
