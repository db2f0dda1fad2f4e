/* --imbalance: which thread or process holds the others up, in what, and where the others wait.  */
#include "reporter/analysis/balance.h"
#include "reporter/analysis/programs.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"
#include "reporter/view/table_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What the text shows unless --top or --threshold is given.  */
enum {
    DEFAULT_FUNCTIONS = 20,
    DEFAULT_EVEN_FUNCTIONS = 3, /* of those, the ones within sampling error */
    DEFAULT_PEERS = 32,
    DEFAULT_WAITS = 3,   /* for each peer */
    DEFAULT_PERCENT = 2, /* the least that a function or a wait must take */
    NAME_COLUMN = 53,    /* of the table of functions, less the labels' width, and indented */
    BAR_WIDTH = 30
};

struct view {
    const struct report *report;
    struct balance balance;
    const char *noun;       /* "thread", "rank" or "process" */
    bool abridged;          /* the defaults above apply */
    struct spread *spreads; /* those to show */
    size_t spread_count;
    double busiest; /* the greatest working time of a peer */
    double longest; /* the greatest time of a peer, working and waiting */
    bool has_ready; /* some peer's time without a CPU would show */
    int label_width;
};

static double saving(const struct spread *spread)
{
    return spread->greatest - spread->mean;
}

static void pick_spreads(struct view *view)
{
    const struct options *options = view->report->options;
    size_t even_count = 0;
    for (size_t i = 0; i < view->balance.spread_count; i++) {
        const struct spread *spread = &view->balance.spreads[i];
        if (view->abridged
                ? view->spread_count == DEFAULT_FUNCTIONS
                : !options_have_room(options, view->spread_count, saving(spread), view->busiest))
            break;
        if (view->abridged &&
            (spread->is_repeat || view_percent(spread->greatest, view->busiest) < DEFAULT_PERCENT ||
             (spread->within_error && ++even_count > DEFAULT_EVEN_FUNCTIONS)))
            continue;
        *APPEND(view->spreads, view->spread_count) = *spread;
    }
}

static void put_label(const struct view *view, const char *label)
{
    char *safe = text_safe(label);
    fprintf(view->report->out, "%-*s", view->label_width, safe);
    free(safe);
}

static void put_peer(const struct view *view, const struct peer *peer)
{
    FILE *out = view->report->out;
    put_label(view, peer->part->label);
    fprintf(out, " %9.3f %9.3f ", peer->working, peer->waiting);
    if (view->has_ready)
        fprintf(out, "%9.3f ", peer->ready);
    putc(' ', out);
    for (int column = 0; column < BAR_WIDTH; column++) {
        double seconds = view->longest * (column + 0.5) / BAR_WIDTH;
        if (seconds < peer->working + peer->waiting)
            putc(seconds < peer->working ? '#' : '.', out);
    }
    putc('\n', out);
}

/* BEGUN says whether the heading is out.  */
static void put_waits(const struct view *view, const struct peer *peer, bool *begun)
{
    FILE *out = view->report->out;
    for (size_t i = 0; i < peer->site_count; i++) {
        const struct wait_site *site = &peer->sites[i];
        if (view->abridged &&
            (i == DEFAULT_WAITS || view_percent(site->seconds, view->longest) < DEFAULT_PERCENT))
            break;
        if (!*begun) {
            putc('\n', out);
            view_heading(view->report, "Waiting, in seconds:");
            put_label(view, view->noun);
            fputs("   waiting  kind       call\n", out);
            *begun = true;
        }
        put_label(view, peer->part->label);
        fprintf(out, " %9.3f  %-10s ", site->seconds, wait_kind_name(site->kind));
        view_put_name(view->report, wait_site_is_idle(site) ? "idle in " : "", site->call);
        if (site->user != FUNCTION_ROOT && site->user != site->call)
            view_put_name(view->report, " from ", site->user);
        putc('\n', out);
    }
}

static int by_work(const void *left, const void *right)
{
    const struct peer *a = left, *b = right;
    int order = COMPARE(b->working, a->working);
    return order ? order : COMPARE(a->part, b->part);
}

/* The peers for the text, to be freed: all in their order, or else those at both extremes.  */
static struct peer *pick_peers(const struct view *view, size_t *count)
{
    size_t all = view->balance.peer_count;
    struct peer *peers = xcalloc(all, sizeof *peers);
    memcpy(peers, view->balance.peers, all * sizeof *peers);
    *count = view->abridged && all > DEFAULT_PEERS ? DEFAULT_PEERS : all;
    if (*count < all) {
        array_sort(peers, all, sizeof *peers, by_work);
        memmove(&peers[*count / 2], &peers[all - *count / 2], *count / 2 * sizeof *peers);
    }
    return peers;
}

static void put_spreads(const struct view *view)
{
    const struct report *report = view->report;
    view_heading(view->report, "Work by function, callees included, in seconds:");
    fputs("   saving      least      mean  greatest   over  ", report->out);
    put_label(view, "slowest");
    fputs("  name\n", report->out);
    for (size_t i = 0; i < view->spread_count; i++) {
        const struct spread *spread = &view->spreads[i];
        fprintf(report->out, "%s%9.3f%c %9.3f %9.3f %9.3f %6" PRIu64 "  ",
                view_style(report, spread->within_error ? STYLE_FAINT : STYLE_PLAIN),
                saving(spread), spread->within_error && spread->peer_count > 1 ? '~' : ' ',
                spread->least, spread->mean, spread->greatest, spread->peer_count);
        put_label(view, view->balance.peers[spread->slowest].part->label);
        view_put_name(view->report, "  ", spread->function);
        fprintf(report->out, "%s\n", view_style(report, STYLE_PLAIN));
        if (view->abridged && !spread->within_error && spread->caller != FUNCTION_ROOT) {
            fprintf(report->out, "%*s%sfrom ", NAME_COLUMN + view->label_width, "",
                    view_style(report, STYLE_FAINT));
            view_put_name(view->report, "", spread->caller);
            fprintf(report->out, "%s\n", view_style(report, STYLE_PLAIN));
        }
    }
    if (view->abridged && view->spread_count < view->balance.spread_count)
        fprintf(report->out, "and %zu more; --threshold=0 lists everything\n",
                view->balance.spread_count - view->spread_count);
}

static void put_text(const struct view *view)
{
    const struct report *report = view->report;
    size_t count;
    struct peer *peers = pick_peers(view, &count);
    view_notes(report);
    char *heading = xformat("Balance of %s by %s, in seconds:", profile_clock_name(report->profile),
                            view->noun);
    view_heading(view->report, heading);
    free(heading);
    put_label(view, view->noun);
    fprintf(report->out, "   working   waiting%s\n", view->has_ready ? "     ready" : "");
    for (size_t i = 0; i < count; i++) {
        if (count < view->balance.peer_count && i == count / 2)
            fprintf(report->out, "(%zu more between these)\n", view->balance.peer_count - count);
        put_peer(view, &peers[i]);
    }
    putc('\n', report->out);
    put_spreads(view);
    bool begun = false;
    for (size_t i = 0; i < count; i++)
        put_waits(view, &peers[i], &begun);
    free(peers);

    if (report->options->brief)
        return;
    fputs("\nsaving   greatest less mean: what even balance would take off the slowest\n"
          "~        within sampling error\n"
          "waiting  time blocked, or spinning in OpenMP, TBB, MPI or a lock\n",
          report->out);
    if (view->has_ready)
        fputs("ready    time with work to do and no CPU\n", report->out);
    if (strcmp(view->noun, "thread") != 0)
        fprintf(report->out, "Each %s's times are the sum over its threads.\n", view->noun);
    if (report->profile->clock != COMPANION_CLOCK_WALL)
        fputs("CPU time shows only the waits that spin; MCOUNTMT_CLOCK=wall shows them all.\n",
              report->out);
}

static void put_spread_table(const struct view *view)
{
    static const char *const columns[] = {
        "name",         "object",           "inline",  "peers",          "least_seconds",
        "mean_seconds", "greatest_seconds", "slowest", "saving_seconds", "within_error",
        "repeat"};
    const struct profile *profile = view->report->profile;
    struct table_writer writer = table_writer_begin(view->report, columns, COUNT_OF(columns));
    for (size_t i = 0; i < view->spread_count; i++) {
        const struct spread *spread = &view->spreads[i];
        const struct function *function = &profile->functions[spread->function];
        table_writer_text(&writer, function->name);
        table_writer_text(&writer, profile->objects[function->object].name);
        table_writer_flag(&writer, function->is_inline);
        table_writer_count(&writer, spread->peer_count);
        table_writer_seconds(&writer, spread->least);
        table_writer_seconds(&writer, spread->mean);
        table_writer_seconds(&writer, spread->greatest);
        table_writer_text(&writer, view->balance.peers[spread->slowest].part->label);
        table_writer_seconds(&writer, saving(spread));
        table_writer_flag(&writer, spread->within_error);
        table_writer_flag(&writer, spread->is_repeat);
    }
    table_writer_end(&writer);
}

static void put_peer_table(const struct view *view)
{
    static const char *const columns[] = {
        "peer", "pid", "tid", "rank", "working_seconds", "waiting_seconds", "ready_seconds"};
    struct table_writer writer = table_writer_begin(view->report, columns, COUNT_OF(columns));
    for (size_t i = 0; i < view->balance.peer_count; i++) {
        const struct peer *peer = &view->balance.peers[i];
        table_writer_text(&writer, peer->part->label);
        table_writer_count(&writer, peer->part->pid);
        table_writer_count(&writer, peer->part->tid);
        table_writer_signed(&writer, peer->part->rank);
        table_writer_seconds(&writer, peer->working);
        table_writer_seconds(&writer, peer->waiting);
        table_writer_seconds(&writer, peer->ready);
    }
    table_writer_end(&writer);
}

static void put_wait_table(const struct view *view)
{
    static const char *const columns[] = {"peer", "kind", "call", "caller", "seconds"};
    const struct function *functions = view->report->profile->functions;
    struct table_writer writer = table_writer_begin(view->report, columns, COUNT_OF(columns));
    for (size_t i = 0; i < view->balance.peer_count; i++) {
        const struct peer *peer = &view->balance.peers[i];
        for (size_t j = 0; j < peer->site_count; j++) {
            const struct wait_site *site = &peer->sites[j];
            table_writer_text(&writer, peer->part->label);
            table_writer_text(&writer, wait_kind_name(site->kind));
            table_writer_text(&writer, functions[site->call].name);
            table_writer_text(&writer,
                              site->user == FUNCTION_ROOT ? "" : functions[site->user].name);
            table_writer_seconds(&writer, site->seconds);
        }
    }
    table_writer_end(&writer);
}

static void put_json(const struct view *view)
{
    FILE *out = view->report->out;
    table_writer_open_json(view->report, &view->report->profile->notes);
    fprintf(out, "\"over\": \"%s\",\n \"peers\": ", view->noun);
    put_peer_table(view);
    fputs(",\n \"functions\": ", out);
    put_spread_table(view);
    fputs(",\n \"waits\": ", out);
    put_wait_table(view);
    fputs("}\n", out);
}

static void survey(struct view *view)
{
    const struct options *options = view->report->options;
    size_t width = strlen("slowest");
    for (size_t i = 0; i < view->balance.peer_count; i++) {
        const struct peer *peer = &view->balance.peers[i];
        if (peer->working + peer->waiting > view->longest)
            view->longest = peer->working + peer->waiting;
        view->has_ready |= peer->ready >= 0.0005;
        if (peer->working > view->busiest)
            view->busiest = peer->working;
        char *label = text_safe(peer->part->label);
        if (strlen(label) > width)
            width = strlen(label);
        free(label);
    }
    view->label_width = (int)width;
    view->abridged = options->format == FORMAT_TEXT && !options_choose_rows(options);
    pick_spreads(view);
}

int view_imbalance(const struct report *report)
{
    const struct profile *profile = report->profile;
    bool by_thread =
        report->options->per_thread ||
        (profile->thread_count ? !programs_have_peers(profile) : profile->process_count < 2);
    if (by_thread && !profile->has_stacks) {
        diag("--imbalance: a gmon.out without its mtgmon.out does not tell threads apart");
        return EXIT_FAILURE;
    }

    struct view view = {.report = report, .noun = "thread"};
    bool *selected = tally_selection(profile);
    if (by_thread) {
        balance_init(&view.balance, profile, profile->threads, profile->thread_count, selected);
    } else {
        balance_init(&view.balance, profile, profile->processes, profile->process_count, selected);
        view.noun = profile->processes[0].rank >= 0 ? "rank" : "process";
    }
    free(selected);
    survey(&view);
    if (report->options->format == FORMAT_JSON)
        put_json(&view);
    else if (report->options->format == FORMAT_CSV)
        put_spread_table(&view);
    else
        put_text(&view);
    free(view.spreads);
    balance_fini(&view.balance);
    return EXIT_SUCCESS;
}
