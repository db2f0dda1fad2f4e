/* --format=speedscope: a "sampled" profile for each part, over one table of frames.  */
#include "reporter/analysis/visit.h"
#include "reporter/export/export.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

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

static void put_samples(FILE *out, const struct tree *tree, struct frames *frames)
{
    const char *separator = "";
    fputs("\"samples\": [", out);
    for (struct visit visit = visit_start(tree); visit_next(&visit);) {
        if (cost_microseconds(visit.node->self) == 0)
            continue;
        fputs(separator, out);
        for (uint32_t depth = 1; depth <= visit.node->depth; depth++)
            fprintf(out, "%c%" PRIu32, depth == 1 ? '[' : ',',
                    frame_number(frames, tree->nodes[visit.path[depth]].function));
        putc(']', out);
        separator = ",\n";
    }
    putc(']', out);
}

static void put_weights(FILE *out, const struct tree *tree)
{
    uint64_t sum = 0;
    fputs("\"weights\": [", out);
    for (size_t i = 1; i < tree->count; i++) {
        uint64_t weight = cost_microseconds(tree->nodes[i].self);
        if (weight)
            fprintf(out, "%s%" PRIu64, sum ? "," : "", weight);
        sum += weight;
    }
    fprintf(out, "],\n\"startValue\": 0, \"endValue\": %" PRIu64, sum);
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
    text_put_json(out, text_base_name(report->profile->executable));
    fputs(",\n\"profiles\": [", out);

    struct frames frames = {0};
    for (size_t i = 0; i < report->part_count; i++) {
        struct tally tally;
        tally_init(&tally, report->profile, &report->parts[i], TALLY_EXPORT);
        fprintf(out,
                "%s\n{\"type\": \"sampled\", \"unit\": \"microseconds\", \"name\": ", i ? "," : "");
        text_put_json(out, report->parts[i].label);
        fputs(",\n", out);
        put_samples(out, &tally.tree, &frames);
        fputs(",\n", out);
        put_weights(out, &tally.tree);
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
