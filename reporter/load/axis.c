#include "reporter/load/axis.h"

#include "gmonfmt/companion/timeline.h"
#include "reporter/input/input.h"
#include "reporter/model/timeline.h"
#include "reporter/options/options.h"
#include "reporter/util/diag.h"

#include <stdlib.h>

struct axis_run {
    uint64_t base_ns;  /* since 1970: the start of the process that was met first */
    double start, end; /* in seconds from then */
    bool has_recorded; /* else START and END are those of a process that never did */
    bool is_placed;    /* it has a process that belongs in the profile */
};

static double since_base(const struct axis_run *run, const struct companion_process *process)
{
    return (double)(int64_t)(process->start_ns - run->base_ns) / 1e9;
}

/* PROCESS's run, widened to hold it.  */
static struct axis_run *add_process(struct axis *axis, const struct companion_process *process)
{
    uint32_t *number = map_at(&axis->run_index, process->run, 0);
    if (!*number) {
        APPEND(axis->runs, axis->run_count)->base_ns = process->start_ns;
        *number = (uint32_t)axis->run_count;
    }
    struct axis_run *run = &axis->runs[*number - 1];
    double start = since_base(run, process) + (double)process->timeline.start_us / 1e6;
    double end = since_base(run, process) + (double)process->timeline.end_us / 1e6;
    /* A live server may have written its profile again since the survey.  */
    if (run->has_recorded && (start == end || axis->surveyed))
        return run;
    run->start = run->has_recorded && run->start < start ? run->start : start;
    run->end = run->has_recorded && run->end > end ? run->end : end;
    run->has_recorded = start < end;
    return run;
}

/* Where MOMENT lies in a run of SECONDS, or at its nearer end.  */
static double locate(struct moment moment, double seconds, double otherwise)
{
    double at = moment.seconds < 0 ? seconds + moment.seconds : moment.seconds;
    return !moment.given ? otherwise : at < 0 ? 0 : at > seconds ? seconds : at;
}

static struct placement stretch_of(const struct axis_run *run, const struct options *options)
{
    double seconds = run->end - run->start;
    return (struct placement){.from = locate(options->from, seconds, 0),
                              .to = locate(options->to, seconds, seconds)};
}

static struct thinning choose_thinning(const struct axis *axis, const struct options *options,
                                       uint64_t size)
{
    double share = 0, seconds = 0;
    for (const struct axis_run *run = axis->runs; run < axis->runs + axis->run_count; run++) {
        struct placement stretch = stretch_of(run, options);
        if (stretch.to - stretch.from > seconds) {
            seconds = stretch.to - stretch.from;
            share = seconds / (run->end - run->start);
        }
    }
    return thinning_for(size, share, seconds);
}

bool axis_survey(struct axis *axis, const struct input_list *files, const struct options *options)
{
    bool ok = true;
    uint64_t size = 0;
    for (size_t i = 0; ok && i < files->count; i++) {
        struct input input;
        ok = input_init(&input, files->items[i].path);
        for (struct companion_image image; ok && input_next_image(&input, &image);) {
            struct companion_reader reader;
            struct parse_error error;
            /* Damage is reported when the image is loaded.  */
            if (companion_reader_init(&reader, image, &error) && reader.process.timeline.known) {
                add_process(axis, &reader.process);
                size += timeline_size(companion_other_records(&reader));
            }
            companion_reader_fini(&reader);
        }
        input_fini(&input);
    }
    axis->surveyed = true;
    axis->thinning = choose_thinning(axis, options, size);
    return ok;
}

struct placement axis_place(struct axis *axis, const struct companion_process *process,
                            const struct options *options)
{
    struct axis_run *run = add_process(axis, process);
    run->is_placed = true;
    struct placement placement = stretch_of(run, options);
    placement.zero = since_base(run, process) - (axis->surveyed ? run->start : 0);
    return placement;
}

/* Move PART, of the run RUN_ID, from the provisional axis to the final one.  */
static void settle(const struct axis *axis, struct part *part, uint64_t run_id)
{
    const struct axis_run *run = &axis->runs[map_get(&axis->run_index, run_id, 0) - 1];
    struct timeline *timeline = &part->timeline;
    timeline->start -= run->start;
    timeline->end -= run->start;
    for (size_t i = 0; i < timeline->recording_count; i++) {
        timeline->recordings[i].start -= run->start;
        timeline->recordings[i].end -= run->start;
    }
}

static int by_end(const void *left, const void *right)
{
    const struct timeline_entry *a = left, *b = right;
    int order = COMPARE(a->end, b->end);
    if (!order)
        order = COMPARE(a->start, b->start);
    return order ? order : COMPARE(a->frame, b->frame);
}

/* A part that never recorded may lie before the axis, and rounding can put any a hair before.  */
static void tidy(struct timeline *timeline)
{
    timeline->start = timeline->start > 1e-9 ? timeline->start : 0;
    timeline->end = timeline->end > 0 ? timeline->end : 0;
    array_sort(timeline->entries, timeline->entry_count, sizeof *timeline->entries, by_end);
}

static void find_span(const struct axis *axis, struct profile *profile)
{
    struct timeline *span = &profile->whole.timeline;
    for (const struct axis_run *run = axis->runs; run < axis->runs + axis->run_count; run++) {
        if (!run->is_placed)
            continue;
        if (run->end - run->start > profile->run_seconds)
            profile->run_seconds = run->end - run->start;
        struct placement stretch = stretch_of(run, profile->options);
        if (stretch.from >= stretch.to)
            continue;
        span->start = span->end > 0 && span->start < stretch.from ? span->start : stretch.from;
        span->end = span->end > stretch.to ? span->end : stretch.to;
    }
}

static void forget_times(struct profile *profile)
{
    timeline_fini(&profile->whole.timeline);
    for (size_t i = 0; i < profile->process_count; i++)
        timeline_fini(&profile->processes[i].timeline);
    for (size_t i = 0; i < profile->thread_count; i++)
        timeline_fini(&profile->threads[i].timeline);
    profile->resolution_seconds = 0;
}

static bool check_stretch(const struct profile *profile)
{
    const struct timeline *span = &profile->whole.timeline;
    if (span->start >= span->end)
        return diag_fail("%s: --from and --to leave nothing of this run, which lasts %.3f s",
                         profile->path, profile->run_seconds);
    return profile->process_count || diag_fail("%s: no process was recording from %.3f s to %.3f s",
                                               profile->path, span->start, span->end);
}

bool axis_finish(const struct axis *axis, struct profile *profile)
{
    if (axis->lacking) {
        forget_times(profile);
        const char *option = options_need_timeline(profile->options);
        return !option || diag_fail("%s: has no timeline, which %s needs; run the program again "
                                    "with this release's runtime, and keep its mtgmon.out",
                                    axis->lacking, option);
    }
    profile->has_timeline = true;
    if (profile->resolution_seconds < profile->period_seconds)
        profile->resolution_seconds = profile->period_seconds;
    find_span(axis, profile);
    tidy(&profile->whole.timeline);
    for (size_t i = 0; i < profile->process_count; i++) {
        struct part *process = &profile->processes[i];
        if (!axis->surveyed)
            settle(axis, process, process->origin.run);
        tidy(&process->timeline);
    }
    for (size_t i = 0; i < profile->thread_count; i++) {
        struct part *thread = &profile->threads[i];
        if (!axis->surveyed)
            settle(axis, thread, profile->processes[thread->process].origin.run);
        tidy(&thread->timeline);
    }
    return !profile->is_stretch || check_stretch(profile);
}

void axis_fini(struct axis *axis)
{
    free(axis->runs);
    map_fini(&axis->run_index);
}
