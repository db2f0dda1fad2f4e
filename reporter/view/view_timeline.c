/* --timeline: busy CPUs and the leading functions over time, a row for each slice of the run.  */
#include "reporter/view/view_timeline.h"

#include "reporter/view/table_writer.h"

#include <stdlib.h>

enum {
    MOST_ROWS = 30,
    LEAST_PERIODS = 10,
    BAR_WIDTH = 24,
    USUAL_LEADERS = 2,
    USUAL_PERCENT = 10
};

/* With fewer busy CPUs than this, the waits say more about a slice than its samples do.  */
#define NEARLY_IDLE 0.02

struct chart {
    const struct report *report;
    struct phases phases;
    int time_digits, cpu_digits; /* after the point */
    double bar_cpus;             /* what a full bar stands for */
};

int view_timeline_digits(double width)
{
    return width >= 0.99 ? 1 : width >= 0.099 ? 2 : 3;
}

/* Sampling error may put more time into a slice than its threads can have had.  */
static double busy_cpus(const struct chart *chart, const struct phase *phase)
{
    double busy = phase_threads(phase, phase->cost.running);
    double threads = (double)chart->report->profile->whole.thread_count;
    return busy < threads ? busy : threads;
}

static void choose_scale(struct chart *chart, double width)
{
    double most = 0;
    for (size_t i = 0; i < chart->phases.count; i++) {
        const struct phase *phase = &chart->phases.items[i];
        double busy = busy_cpus(chart, phase);
        most = busy > most ? busy : most;
    }
    /* Sampling error must not add a CPU.  */
    double cpus = most < 1e9 ? (double)(uint64_t)(most + 0.8) : most;
    chart->bar_cpus = cpus > 1 ? cpus : most > 0.1 ? 1 : 0.1;
    chart->cpu_digits = most < 0.5 ? 2 : 1;
    chart->time_digits = view_timeline_digits(width);
}

/* Whether PHASE's function at INDEX is among those to name.  */
static bool leads(const struct report *report, const struct phase *phase, size_t index)
{
    const struct options *options = report->options;
    double least = options->threshold >= 0 ? options->threshold : index ? USUAL_PERCENT : 0;
    return index < phase->function_count && index < (options->top ? options->top : USUAL_LEADERS) &&
           phase->functions[index].self.running > 0 &&
           view_percent(phase->functions[index].self.running, phase->cost.running) >= least;
}

/* The function in which PHASE has the most time blocked, or NULL.  */
static const struct phase_function *longest_wait(const struct phase *phase)
{
    const struct phase_function *longest = NULL;
    for (size_t i = 0; i < phase->function_count; i++)
        if (phase->functions[i].self.waiting > (longest ? longest->self.waiting : 0))
            longest = &phase->functions[i];
    return longest;
}

static void put_leaders(const struct report *report, const struct phase *phase)
{
    const struct phase_function *wait = longest_wait(phase);
    if (wait && phase_threads(phase, phase->cost.running) < NEARLY_IDLE) {
        fputs(view_style(report, STYLE_FAINT), report->out);
        view_put_name(report, "  blocked in ", wait->function);
        fputs(view_style(report, STYLE_PLAIN), report->out);
        return;
    }
    for (size_t i = 0; leads(report, phase, i); i++) {
        view_put_name(report, i ? ", " : "  ", phase->functions[i].function);
        fprintf(report->out, " %.0f%%",
                view_percent(phase->functions[i].self.running, phase->cost.running));
    }
}

static void put_row(const struct chart *chart, const struct phase *phase)
{
    const struct report *report = chart->report;
    FILE *out = report->out;
    double busy = busy_cpus(chart, phase);
    fprintf(out, "%9.*f", chart->time_digits, phase->start);
    if (report->profile->clock == COMPANION_CLOCK_WALL)
        fprintf(out, " %8.1f %6.1f", phase_threads(phase, phase->cost.waiting),
                phase_threads(phase, phase->cost.ready));
    fprintf(out, " %6.*f  |%s", chart->cpu_digits, busy, view_style(report, STYLE_HOT));
    for (int column = 0; column < BAR_WIDTH; column++)
        putc(busy / chart->bar_cpus * BAR_WIDTH >= column + 0.5 ? '#' : ' ', out);
    fprintf(out, "%s|", view_style(report, STYLE_PLAIN));
    put_leaders(report, phase);
    putc('\n', out);
}

static void put_chart(struct chart *chart, double width)
{
    const struct report *report = chart->report;
    bool is_wall = report->profile->clock == COMPANION_CLOCK_WALL;
    choose_scale(chart, width);
    char *heading = xformat("Timeline, in slices of %g s:", width);
    putc('\n', report->out);
    view_heading(report, heading);
    free(heading);
    char *top = xformat("%g CPU%s", chart->bar_cpus, chart->bar_cpus == 1 ? "" : "s");
    fprintf(report->out, "%9s%s %6s  0%*s  leading functions\n", "from (s)",
            is_wall ? "  blocked  ready" : "", "busy", BAR_WIDTH + 1, top);
    free(top);
    for (size_t i = 0; i < chart->phases.count; i++)
        put_row(chart, &chart->phases.items[i]);
    view_explain(
        report,
        is_wall
            ? "Each figure is a mean number of threads: blocked, ready to run but without a CPU,\n"
              "and busy on one.  Functions go by their own share of the busy time.  To look\n"
              "closer, add --from=SECONDS and --to=SECONDS, to this or any other report."
            : "Busy is the mean number of threads on a CPU, and functions go by their own\n"
              "share of that time.  To look closer, add --from=SECONDS and --to=SECONDS, to\n"
              "this or any other report.");
}

static void put_cells(struct table_writer *writer, const struct report *report, const char *label,
                      const struct phases *phases)
{
    for (const struct phase *phase = phases->items; phase < phases->items + phases->count;
         phase++) {
        bool has_leader = leads(report, phase, 0);
        table_writer_text(writer, label);
        table_writer_seconds(writer, phase->start);
        table_writer_seconds(writer, phase->end);
        table_writer_seconds(writer, phase_threads(phase, phase->cost.running));
        table_writer_seconds(writer, phase_threads(phase, phase->cost.waiting));
        table_writer_seconds(writer, phase_threads(phase, phase->cost.ready));
        table_writer_text(
            writer, has_leader ? report->profile->functions[phase->functions->function].name : "");
        table_writer_seconds(writer, has_leader ? phase->functions->self.running : 0);
    }
}

/* The sum of all that was loaded.  */
static void init_whole(struct phases *phases, const struct profile *profile, struct slices slices,
                       const bool *selected)
{
    size_t count;
    const struct part *all = timeline_parts(profile, &count);
    const struct part **parts = xcalloc(count, sizeof *parts);
    for (size_t i = 0; i < count; i++)
        parts[i] = &all[i];
    phases_init(phases, profile, slices, parts, count, selected);
    free(parts);
}

static void put_table(const struct report *report, struct slices slices, const bool *selected)
{
    static const char *const columns[] = {"part",      "start_seconds",   "end_seconds",
                                          "busy_cpus", "blocked_threads", "ready_threads",
                                          "function",  "function_seconds"};
    if (report->options->format == FORMAT_JSON) {
        table_writer_open_json(report, &report->profile->notes);
        fputs("\"slices\": ", report->out);
    }
    struct table_writer writer = table_writer_begin(report, columns, COUNT_OF(columns));
    for (const struct part *part = report->parts; part < report->parts + report->part_count;
         part++) {
        struct phases phases;
        if (view_is_split(report))
            phases_init(&phases, report->profile, slices, &part, 1, selected);
        else
            init_whole(&phases, report->profile, slices, selected);
        put_cells(&writer, report, part->label, &phases);
        phases_fini(&phases);
    }
    table_writer_end(&writer);
    if (report->options->format == FORMAT_JSON)
        fputs("}\n", report->out);
}

int view_timeline(const struct report *report)
{
    struct slices slices = phases_slices(report->profile, MOST_ROWS, LEAST_PERIODS);
    bool *selected = tally_selection(report->profile);
    if (report->options->format == FORMAT_TEXT) {
        struct chart chart = {.report = report};
        init_whole(&chart.phases, report->profile, slices, selected);
        view_header(report);
        put_chart(&chart, slices.width);
        phases_fini(&chart.phases);
        if (view_is_split(report))
            view_lanes(report, selected);
    } else {
        put_table(report, slices, selected);
    }
    free(selected);
    return EXIT_SUCCESS;
}
