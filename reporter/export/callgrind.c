/* --format=callgrind: lines and call sites, for KCachegrind and callgrind_annotate.  */
#include "reporter/export/export.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct writer {
    const struct report *report;
    const struct part *part;
    struct string_set objects, files, functions; /* the names that have been given a number */
    uint64_t microseconds, samples;              /* the sums of the self costs */
};

/* Write "KEY=(N) NAME" the first time and "KEY=(N)" from then on.  With the number in front, no
   name can be mistaken for one.  */
static void put_name(FILE *out, const char *key, struct string_set *known, const char *name)
{
    size_t count = known->count;
    fprintf(out, "%s=(%" PRIu32 ")", key, string_set_add(known, name) + 1);
    if (known->count > count) {
        putc(' ', out);
        text_put(out, name);
    }
    putc('\n', out);
}

static const char *or_unknown(const char *name)
{
    return name && *name ? name : "???";
}

/* Name a function's object, file and self under the three KEYS.  callgrind_annotate reads only one
   part from a file, so threads are told apart by their functions' names.  */
static void put_function(struct writer *writer, uint32_t index, const char *const keys[3])
{
    const struct profile *profile = writer->report->profile;
    const struct function *function = &profile->functions[index];
    FILE *out = writer->report->out;
    char *label = index == FUNCTION_ROOT ? xstrdup("<other callers>") : view_label(profile, index);
    char *name = view_is_split(writer->report) ? xformat("%s [%s]", label, writer->part->label)
                                               : xstrdup(label);
    put_name(out, keys[0], &writer->objects, or_unknown(profile->objects[function->object].name));
    put_name(out, keys[1], &writer->files, or_unknown(function->file));
    put_name(out, keys[2], &writer->functions, name);
    free(name);
    free(label);
}

static void enter(struct writer *writer, const struct location *location)
{
    putc('\n', writer->report->out);
    put_function(writer, location->function, (const char *const[]){"ob", "fl", "fn"});
    if (location->file &&
        location->file != writer->report->profile->functions[location->function].file)
        put_name(writer->report->out, "fi", &writer->files, location->file);
}

static void put_cost(FILE *out, uint32_t line, struct cost cost)
{
    fprintf(out, "%" PRIu32 " %" PRIu64 " %" PRIu64 "\n", line, cost_microseconds(cost),
            cost.samples);
}

static void put_line(struct writer *writer, const struct line *line)
{
    const struct location *location = &writer->report->profile->locations[line->location];
    enter(writer, location);
    put_cost(writer->report->out, location->line, line->self);
    writer->microseconds += cost_microseconds(line->self);
    writer->samples += line->self.samples;
}

static void put_call(struct writer *writer, const struct call_site *site)
{
    const struct profile *profile = writer->report->profile;
    enter(writer, &profile->locations[site->location]);
    put_function(writer, site->callee, (const char *const[]){"cob", "cfi", "cfn"});
    /* Readers take the cost of zero calls for the caller's own.  */
    fprintf(writer->report->out, "calls=%" PRIu64 " %" PRIu32 "\n", site->calls ? site->calls : 1,
            profile->functions[site->callee].line);
    put_cost(writer->report->out, profile->locations[site->location].line, site->total);
}

/* Readers add up a function's calls and total time from the calls to it, so those from unknown and
   hidden callers need a caller too.  */
static void put_other_calls(struct writer *writer, const struct tally *tally)
{
    struct call_site *rest = xcalloc(tally->row_count, sizeof *rest);
    for (size_t i = 0; i < tally->site_count; i++) {
        const struct call_site *site = &tally->sites[i];
        struct call_site *known = &rest[tally_row(tally, site->callee) - tally->rows];
        known->calls += site->calls;
        cost_add(&known->total, site->total);
    }
    for (size_t i = 0; i < tally->row_count; i++) {
        const struct row *row = &tally->rows[i];
        struct call_site site = {.location = FUNCTION_ROOT,
                                 .callee = row->function,
                                 .calls = row->calls - rest[i].calls};
        double seconds = cost_seconds(row->total) - cost_seconds(rest[i].total);
        if (seconds > 0 && row->total.samples >= rest[i].total.samples)
            site.total = (struct cost){.running = seconds,
                                       .samples = row->total.samples - rest[i].total.samples};
        if (row->calls > rest[i].calls)
            put_call(writer, &site);
    }
    free(rest);
}

int export_callgrind(const struct report *report)
{
    FILE *out = report->out;
    fputs("# callgrind format\nversion: 1\ncreator: mtgprof " PACKAGE_VERSION "\ncmd: ", out);
    text_put(out, report->profile->executable);
    char *stretch = view_stretch(report->profile), *split = view_cpu_split(report->profile);
    fprintf(out,
            "\ndesc: Clock: %s%s%s\n"
            "desc: Calls: a call of inlined or uninstrumented code has no count, and shows as 1\n"
            "positions: line\nevents: Microseconds Samples\n",
            profile_clock_name(report->profile), stretch, split);
    free(stretch);
    free(split);

    struct writer writer = {.report = report};
    for (size_t part = 0; part < report->part_count; part++) {
        struct tally tally;
        writer.part = &report->parts[part];
        tally_init(&tally, report->profile, writer.part, TALLY_EXPORT);
        for (size_t i = 0; i < tally.line_count; i++)
            put_line(&writer, &tally.lines[i]);
        for (size_t i = 0; i < tally.site_count; i++)
            put_call(&writer, &tally.sites[i]);
        put_other_calls(&writer, &tally);
        tally_fini(&tally);
    }
    fprintf(out, "\ntotals: %" PRIu64 " %" PRIu64 "\n", writer.microseconds, writer.samples);
    string_set_fini(&writer.objects);
    string_set_fini(&writer.files);
    string_set_fini(&writer.functions);
    return EXIT_SUCCESS;
}
