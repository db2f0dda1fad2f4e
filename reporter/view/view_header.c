/* What heads the text report: what was measured, how well, and what was lost.  */
#include "reporter/view/view.h"

#include "reporter/model/record.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

static void put_title(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct part *whole = &profile->whole;
    FILE *out = report->out;
    fprintf(out, "%sProfile of ", view_style(report, STYLE_HEADING));
    text_put(out, profile->executable);
    if (profile->program_count > 1)
        fprintf(out, " and %zu other program%s", profile->program_count - 1,
                plural(profile->program_count - 1, "s"));
    fprintf(out, ": %.2f s of %s", cost_seconds(whole->cost),
            profile->clock == COMPANION_CLOCK_WALL ? "running and waiting" : "CPU time");
    if (profile->has_stacks)
        fprintf(out, " in %" PRIu64 "%s thread%s", whole->thread_count,
                report->options->threads.count ? " chosen" : "", plural(whole->thread_count, "s"));
    if (profile_distinct_processes(profile) > 1)
        fprintf(out, " of %zu processes", profile_distinct_processes(profile));
    if (profile->has_stacks)
        fprintf(out, ", %.2f s elapsed", whole->elapsed_seconds);
    fprintf(out, "%s\n", view_style(report, STYLE_PLAIN));
}

/* The few programs that cost the most, if there are several.  */
static void put_programs(const struct report *report)
{
    enum {
        MOST_NAMED = 4
    };
    const struct profile *profile = report->profile;
    double whole = cost_seconds(profile->whole.cost);
    if (profile->program_count < 2 || whole <= 0)
        return;
    double *seconds = xcalloc(profile->object_count, sizeof *seconds);
    for (size_t i = 0; i < profile->process_count; i++)
        seconds[profile->processes[i].program] += cost_seconds(profile->processes[i].cost);
    fputs("Programs:  ", report->out);
    for (int named = 0;; named++) {
        size_t most = OBJECT_NONE;
        for (size_t i = 0; i < profile->object_count; i++)
            most = seconds[i] > seconds[most] ? i : most;
        if (most == OBJECT_NONE)
            break;
        if (named == MOST_NAMED) {
            fputs("; --by=program lists the rest", report->out);
            break;
        }
        fputs(named ? ", " : "", report->out);
        text_put(report->out, profile->objects[most].name);
        fprintf(report->out, " %.1f%%", view_percent(seconds[most], whole));
        seconds[most] = 0;
    }
    putc('\n', report->out);
    free(seconds);
}

static void put_stacks(const struct report *report, uint64_t samples, const char *what)
{
    uint64_t all =
        part_measured(&report->profile->whole).samples + report->profile->idle.cost.samples;
    if (samples)
        fprintf(report->out, "Stacks:    %.1f%% %s\n", view_percent((double)samples, (double)all),
                what);
}

static void put_samples(const struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t samples = profile->whole.cost.samples;
    fprintf(report->out, "Samples:   %" PRIu64, samples);
    /* Samples of unequal weight are worth fewer of equal weight.  */
    double worth = profile->squared_weights > 0 && profile->has_stacks
                       ? profile->weights * profile->weights / profile->squared_weights
                       : (double)samples;
    /* The standard error of a share p of n samples is the root of p(1 - p)/n.  */
    if (!part_is_reliable(&profile->whole))
        fputs(", in step with the program, so its shares are UNRELIABLE", report->out);
    else if (samples)
        fprintf(report->out, ", so a share of 10%% has a standard error of %.2f points",
                100 * square_root(0.1 * 0.9 / worth));
    putc('\n', report->out);
    static const char *const samplers[] = {
        [SAMPLER_EVENTS] = "perf events",
        [SAMPLER_TICK] = "the kernel's tick",
        [SAMPLER_EVENTS | SAMPLER_TICK] =
            "perf events, and the kernel's tick for threads that were short or had none"};
    if (profile->whole.samplers)
        fprintf(report->out, "Sampler:   %s\n", samplers[profile->whole.samplers]);
    put_stacks(report, profile->cut_samples, "are not whole, and begin at <cut>");
    put_stacks(report, profile->inferred_samples,
               "are guessed from code without unwind tables; use -fasynchronous-unwind-tables");
    put_stacks(report, profile->searched_samples,
               "are guessed by searching a blocked thread's stack");
}

static void put_share(const struct report *report, const char *title, double seconds,
                      const char *meaning)
{
    double percent = view_percent(seconds, cost_seconds(report->profile->whole.cost));
    /* Less would be printed as zeros.  */
    if (seconds >= 0.005 || percent >= 0.05)
        fprintf(report->out, "%-10s %.2f s (%.1f%%) %s\n", title, seconds, percent, meaning);
}

static void put_overhead(const struct report *report)
{
    const struct part *whole = &report->profile->whole;
    double seconds = cost_seconds(whole->overhead);
    if (seconds > 0)
        fprintf(report->out,
                "Overhead:  %.2f s (%.1f%%) in the profiler itself, left out of the times here\n",
                seconds, view_percent(seconds, cost_seconds(part_measured(whole))));
}

static double self_seconds(const struct record *record, uint32_t location)
{
    double seconds = 0;
    for (size_t i = 0; i < record->frame_count; i++)
        if (record->frames[i].location == location)
            seconds += cost_seconds(record->frames[i].self);
    return seconds;
}

static void put_stretch(const struct report *report)
{
    if (!report->profile->is_stretch)
        return;
    char *stretch = view_stretch(report->profile);
    fprintf(report->out, "Stretch:  %s of %.3f s; calls have no times, so none are shown\n",
            stretch, report->profile->run_seconds);
    free(stretch);
    if (report->profile->resolution_seconds > report->profile->period_seconds)
        fprintf(report->out,
                "Thinned:   this early in so long a run, times are known to within %.3f s\n",
                report->profile->resolution_seconds);
}

static void put_cpu(const struct report *report)
{
    const double notable_percent = 25;
    const struct part *whole = &report->profile->whole;
    if (!part_has_split(whole))
        return;
    double percent = view_percent(whole->system_seconds, whole->cpu_seconds);
    fprintf(report->out, "CPU:       %.2f s user, %.2f s system", whole->user_seconds,
            whole->system_seconds);
    if (percent >= notable_percent && whole->system_seconds >= 10 * report->profile->period_seconds)
        fprintf(report->out, ": %s%.0f%% is in the kernel%s, on system calls and page faults",
                view_style(report, STYLE_WARNING), percent, view_style(report, STYLE_PLAIN));
    putc('\n', report->out);
}

static void put_notes(const struct report *report)
{
    const struct profile *profile = report->profile;
    /* A terminal shows them anyway, from standard error.  */
    for (size_t i = 0; !report->terminal && i < profile->notes.count; i++) {
        fputs("Note:      ", report->out);
        text_put(report->out, profile->notes.items[i]);
        putc('\n', report->out);
    }
}

void view_notes(const struct report *report)
{
    put_stretch(report);
    /* A comparison gives both sides'.  */
    if (!report->options->diff.count)
        put_cpu(report);
    put_notes(report);
}

void view_header(const struct report *report)
{
    const struct profile *profile = report->profile;
    const struct part *whole = &profile->whole;
    put_title(report);
    put_stretch(report);
    if (profile->run_count > 1)
        fprintf(report->out,
                "Runs:      %s%zu runs are added up%s; with no profile named, only the newest is "
                "read\n",
                view_style(report, STYLE_WARNING), profile->run_count,
                view_style(report, STYLE_PLAIN));
    put_programs(report);
    put_cpu(report);
    put_samples(report);
    put_share(report, "Waiting:", whole->cost.waiting, "blocked, off the CPU");
    put_share(report, "Ready:", whole->cost.ready, "ready to run, but without a CPU");
    put_overhead(report);
    put_share(report, "Unsampled:", self_seconds(&whole->record, FUNCTION_UNSAMPLED),
              "that no sample stands for, shown as <unsampled>");
    view_idle(report);
    if (!profile->has_stacks)
        fputs("Stacks:    none, so callers' shares are estimated from call counts\n", report->out);
    if (profile->symbol_hint) {
        fputs("Symbols:   ", report->out);
        text_put(report->out, profile->symbol_hint);
        putc('\n', report->out);
    }
    put_notes(report);
}
