/* --scaling: where the time of the run's CPUs went, and what to do about it.  */
#include "reporter/analysis/scaling.h"
#include "reporter/util/columns.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"
#include "reporter/view/table_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* What the text shows unless --top or --threshold is given.  */
    DEFAULT_LOSSES = 8,
    DEFAULT_FUNCTIONS = 6,
    BAR_WIDTH = 40,
    LINE_WIDTH = 80,
    ADVICE_INDENT = 19
};

static double capacity(const struct scaling *scaling)
{
    return scaling->cpus * scaling->elapsed_seconds;
}

static bool is_abridged(const struct options *options)
{
    return options->format == FORMAT_TEXT && !options_choose_rows(options);
}

/* How many of the losses --top and --threshold leave.  */
static size_t count_listed(const struct report *report, const struct scaling *scaling)
{
    size_t count = 0;
    while (count < scaling->loss_count &&
           options_have_room(report->options, count, scaling->losses[count].seconds,
                             capacity(scaling)))
        count++;
    return count;
}

/* Write the user's TEXT in lines that begin at INDENT, broken at blanks.  */
static void put_wrapped(FILE *out, int indent, const char *text)
{
    char *safe = text_safe(text);
    for (const char *rest = safe; *rest;) {
        const char *line = rest;
        int length = columns_take_line(&rest, LINE_WIDTH - indent);
        fprintf(out, "%*s%.*s\n", indent, "", length, line);
    }
    free(safe);
}

static void put_share(const struct report *report, const struct scaling *scaling, const char *name,
                      double seconds, char mark)
{
    double percent = view_percent(seconds, capacity(scaling));
    int length = (int)(percent * BAR_WIDTH / 100 + 0.5);
    fprintf(report->out, "%9.3f %6.1f%%  %-*s", seconds, percent, length ? 11 : 0, name);
    while (length-- > 0)
        putc(mark, report->out);
    putc('\n', report->out);
}

static void put_account(const struct report *report, const struct scaling *scaling)
{
    char *title = xformat("All %.3f CPU seconds (%u x %.3f s):", capacity(scaling), scaling->cpus,
                          scaling->elapsed_seconds);
    view_heading(report, title);
    free(title);
    put_share(report, scaling, "work", scaling->working_seconds, '#');
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++)
        if (scaling->kind_seconds[kind] >= 0.0005)
            put_share(report, scaling, scaling_kind_name(kind), scaling->kind_seconds[kind], '.');
}

static void put_loss(const struct report *report, const struct scaling *scaling,
                     const struct scaling_loss *loss)
{
    FILE *out = report->out;
    const struct location *where = &loss->where;
    fprintf(out, loss->saving_seconds > 0 ? "%9.3f %7.3f" : "%9.3f       -", loss->seconds,
            loss->saving_seconds);
    fprintf(out, "%c %-*s", loss->is_brief ? '~' : ' ', where->function ? 11 : 0,
            scaling_kind_name(loss->kind));
    if (loss->place_count > 1)
        fprintf(out, "in %zu places, each small, such as\n%*s", loss->place_count, ADVICE_INDENT,
                "");
    if (where->function != FUNCTION_ROOT) {
        view_put_name(report, view_style(report, STYLE_HOT), where->function);
        fputs(view_style(report, STYLE_PLAIN), out);
    }
    if (where->file)
        view_put_place(report, where);
    if (loss->lock) {
        fputs(loss->blames_waiter ? ", waiting for " : ", holding ", out);
        text_put(out, loss->lock);
    }
    putc('\n', out);
    char *advice = scaling_advice(scaling, loss);
    if (scaling_loss_matters(scaling, loss))
        put_wrapped(out, ADVICE_INDENT, advice);
    free(advice);
}

static void put_losses(const struct report *report, const struct scaling *scaling)
{
    bool abridged = is_abridged(report->options);
    const struct scaling_loss *losses = abridged ? scaling->findings : scaling->losses;
    size_t count = abridged ? scaling->finding_count : count_listed(report, scaling);
    count = abridged && count > DEFAULT_LOSSES ? DEFAULT_LOSSES : count;
    if (!count) {
        fputs("No loss is great enough to be worth a cure.\n", report->out);
        return;
    }
    view_heading(report, "Losses, the greatest first:");
    fputs("     lost  saving  kind       where, and what to try\n", report->out);
    double rest = capacity(scaling) - scaling->working_seconds;
    size_t rest_count = scaling->loss_count;
    for (size_t i = 0; i < count; i++) {
        put_loss(report, scaling, &losses[i]);
        rest -= losses[i].seconds;
        rest_count -= losses[i].place_count;
    }
    if (rest_count && rest >= 0.0005)
        fprintf(report->out, "%9.3f %7s  in %zu more; --threshold=0 lists them\n", rest, "",
                rest_count);
}

/* The functions to show, to be freed.  */
static struct scaling_function *pick_functions(const struct report *report,
                                               const struct scaling *scaling, size_t *count)
{
    const double least_percent = 2;
    bool *selected = tally_selection(report->profile);
    struct scaling_function *picked = NULL;
    *count = 0;
    for (size_t i = 0; i < scaling->function_count; i++) {
        const struct scaling_function *it = &scaling->functions[i];
        double whole = scaling->elapsed_seconds;
        if (is_abridged(report->options)
                ? *count == DEFAULT_FUNCTIONS ||
                      view_percent(it->elapsed_seconds, whole) < least_percent
                : !options_have_room(report->options, *count, it->elapsed_seconds, whole))
            break;
        if (selected[it->function])
            *APPEND(picked, *count) = *it;
    }
    free(selected);
    return picked;
}

static void put_functions(const struct report *report, const struct scaling *scaling)
{
    size_t count;
    struct scaling_function *functions = pick_functions(report, scaling, &count);
    if (count) {
        putc('\n', report->out);
        view_heading(report, "Where the elapsed time went:");
        fputs("           self                total\n"
              "  elapsed      idle   elapsed      idle  name\n",
              report->out);
    }
    for (const struct scaling_function *it = functions; count--; it++) {
        char *name = view_name(report, it->function);
        fprintf(report->out, "%9.3f %9.3f %9.3f %9.3f  %s\n", it->elapsed_seconds, it->idle_seconds,
                it->total_elapsed_seconds, it->total_idle_seconds, name);
        free(name);
    }
    free(functions);
}

static void put_text(const struct report *report, const struct scaling *scaling,
                     const struct string_set *caveats)
{
    char *verdict = scaling_verdict(scaling);
    fprintf(report->out, "%s%s%s\n", view_style(report, STYLE_HEADING), verdict,
            view_style(report, STYLE_PLAIN));
    free(verdict);
    view_notes(report);
    putc('\n', report->out);
    put_losses(report, scaling);
    putc('\n', report->out);
    put_account(report, scaling);
    put_functions(report, scaling);
    for (size_t i = 0; i < caveats->count; i++) {
        putc('\n', report->out);
        put_wrapped(report->out, 0, caveats->items[i]);
    }
    view_explain(report,
                 "lost     CPU seconds that were idle or wasted\n"
                 "saving   the most elapsed seconds that a cure saves, if the work stays the same\n"
                 "~        in stretches shorter than sampling resolves\n"
                 "elapsed  a function's share of each moment, among those at work in it\n"
                 "idle     its share of the CPUs that did no work meanwhile");
}

static void put_loss_table(const struct report *report, const struct scaling *scaling)
{
    static const char *const columns[] = {"kind",  "seconds", "saving_seconds", "function",
                                          "file",  "line",    "lock",           "stage",
                                          "brief", "advice"};
    struct table_writer writer = table_writer_begin(report, columns, COUNT_OF(columns));
    for (size_t i = 0, count = count_listed(report, scaling); i < count; i++) {
        const struct scaling_loss *loss = &scaling->losses[i];
        uint32_t function = loss->where.function;
        char *advice = scaling_advice(scaling, loss);
        table_writer_text(&writer, scaling_kind_name(loss->kind));
        table_writer_seconds(&writer, loss->seconds);
        table_writer_seconds(&writer, loss->saving_seconds);
        table_writer_text(&writer, function ? report->profile->functions[function].name : "");
        table_writer_text(&writer, loss->where.file ? loss->where.file : "");
        table_writer_count(&writer, loss->where.line);
        table_writer_text(&writer, loss->lock ? loss->lock : "");
        table_writer_text(&writer, loss->stage ? loss->stage : "");
        table_writer_flag(&writer, loss->is_brief);
        table_writer_text(&writer, advice);
        free(advice);
    }
    table_writer_end(&writer);
}

static void put_function_table(const struct report *report, const struct scaling *scaling)
{
    static const char *const columns[] = {"name",
                                          "object",
                                          "elapsed_seconds",
                                          "idle_seconds",
                                          "total_elapsed_seconds",
                                          "total_idle_seconds"};
    const struct profile *profile = report->profile;
    size_t count;
    struct scaling_function *functions = pick_functions(report, scaling, &count);
    struct table_writer writer = table_writer_begin(report, columns, COUNT_OF(columns));
    for (const struct scaling_function *it = functions; count--; it++) {
        const struct function *function = &profile->functions[it->function];
        table_writer_text(&writer, function->name);
        table_writer_text(&writer, profile->objects[function->object].name);
        table_writer_seconds(&writer, it->elapsed_seconds);
        table_writer_seconds(&writer, it->idle_seconds);
        table_writer_seconds(&writer, it->total_elapsed_seconds);
        table_writer_seconds(&writer, it->total_idle_seconds);
    }
    table_writer_end(&writer);
    free(functions);
}

static void put_json(const struct report *report, const struct scaling *scaling,
                     struct string_set *notes)
{
    for (size_t i = 0; i < report->profile->notes.count; i++)
        string_set_add(notes, report->profile->notes.items[i]);
    table_writer_open_json(report, notes);
    fprintf(report->out,
            "\"elapsed_seconds\": %.6f, \"cpus\": %u, \"allowed_cpus\": %u, "
            "\"most_workers\": %u,\n \"working_seconds\": %.6f, \"busy_cpus\": %.6f, "
            "\"efficiency\": %.6f, \"resolution_seconds\": %.6f,\n \"lost\": ",
            scaling->elapsed_seconds, scaling->cpus, scaling->allowed_cpus, scaling->most_workers,
            scaling->working_seconds, scaling->busy_cpus, scaling->efficiency,
            scaling->resolution_seconds);
    put_loss_table(report, scaling);
    fputs(",\n \"functions\": ", report->out);
    put_function_table(report, scaling);
    fputs("}\n", report->out);
}

int view_scaling(const struct report *report)
{
    const char *obstacle = scaling_obstacle(report->profile);
    if (obstacle) {
        diag("--scaling: %s", obstacle);
        return EXIT_FAILURE;
    }
    struct scaling scaling;
    struct string_set caveats = {0};
    scaling_init(&scaling, report->profile);
    scaling_caveats(&scaling, &caveats);
    if (report->options->format == FORMAT_JSON)
        put_json(report, &scaling, &caveats);
    else if (report->options->format == FORMAT_CSV)
        put_loss_table(report, &scaling);
    else
        put_text(report, &scaling, &caveats);
    string_set_fini(&caveats);
    scaling_fini(&scaling);
    return EXIT_SUCCESS;
}
