/* The page's verdict: the account and the sentences of --scaling.  */
#include "reporter/export/html.h"

#include "reporter/analysis/loss_times.h"

enum {
    MOST_LOSSES = 8,
    MOST_TIMED_LINES = 200
};

/* Takes FINDING, and leaves the object open.  */
static void open_loss(struct page *page, const struct scaling *scaling,
                      const struct scaling_loss *loss, char *finding)
{
    html_open(page, NULL, '{');
    html_key(page, "kind");
    html_text(page, scaling_kind_name(loss->kind));
    html_key(page, "finding");
    html_own_text(page, finding);
    html_key(page, "advice");
    html_own_text(page, scaling_advice(scaling, loss));
    html_open(page, "place", '[');
    if (loss->where.function != FUNCTION_ROOT)
        html_place(page, loss->where);
    html_close(page, ']');
}

static void put_loss(struct page *page, const struct scaling *scaling,
                     const struct scaling_loss *loss)
{
    open_loss(page, scaling, loss, scaling_finding(scaling, loss));
    html_key(page, "time");
    html_seconds(page, loss->seconds);
    html_member(page, "places", loss->place_count);
    html_close(page, '}');
}

static void put_series(struct page *page, const char *key, const double *seconds, size_t count)
{
    html_open(page, key, '[');
    for (size_t i = 0; i < count; i++) {
        uint64_t microseconds = cost_microseconds((struct cost){.running = seconds[i]});
        if (microseconds) {
            html_number(page, i);
            html_number(page, microseconds);
        }
    }
    html_close(page, ']');
}

/* A line is told in the words of its function's loss.  */
static void put_line(struct page *page, const struct scaling *scaling, const struct line_loss *line,
                     size_t slice_count)
{
    struct location where = page->profile->locations[line->location];
    for (size_t i = 0; i < scaling->loss_count; i++) {
        struct scaling_loss loss = scaling->losses[i];
        if (loss.kind != line->kind || loss.where.function != where.function)
            continue;
        loss = scaling_loss_at(scaling, loss, line->location);
        open_loss(page, scaling, &loss, scaling_cause(scaling, &loss));
        html_key(page, "lock");
        html_text(page, loss.lock && !loss.blames_waiter ? loss.lock : "");
        put_series(page, "series", line->by_slice, slice_count);
        html_close(page, '}');
    }
}

static void put_times(struct page *page, const struct scaling *scaling, struct loss_times *times)
{
    size_t count = times->slices.count;
    loss_times_settle(times, MOST_TIMED_LINES);
    html_open(page, "times", '{');
    html_key(page, "period");
    html_seconds(page, page->profile->period_seconds);
    put_series(page, "elapsed", times->elapsed, count);
    html_open(page, "account", '{');
    put_series(page, "working", times->working, count);
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++)
        put_series(page, scaling_kind_name(kind), times->kinds[kind], count);
    html_close(page, '}');
    html_open(page, "lines", '[');
    for (size_t i = 0; i < times->line_count; i++)
        put_line(page, scaling, &times->lines[i], count);
    html_close(page, ']');
    html_close(page, '}');
}

static void put_account(struct page *page, const struct scaling *scaling)
{
    html_open(page, "account", '{');
    html_key(page, "working");
    html_seconds(page, scaling->working_seconds);
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++) {
        html_key(page, scaling_kind_name(kind));
        html_seconds(page, scaling->kind_seconds[kind]);
    }
    html_close(page, '}');
}

void html_scaling(struct page *page)
{
    if (scaling_obstacle(page->profile))
        return;
    struct scaling scaling;
    struct loss_times times;
    loss_times_init(&times, html_slices(page->profile));
    scaling_init_timed(&scaling, page->profile, &times);
    html_open(page, "scaling", '{');
    html_key(page, "verdict");
    html_own_text(page, scaling_verdict(&scaling));
    html_member(page, "cpus", scaling.cpus);
    put_account(page, &scaling);
    html_open(page, "losses", '[');
    for (size_t i = 0; i < scaling.finding_count && i < MOST_LOSSES; i++)
        put_loss(page, &scaling, &scaling.findings[i]);
    html_close(page, ']');
    struct string_set caveats = {0};
    scaling_caveats(&scaling, &caveats);
    html_open(page, "caveats", '[');
    for (size_t i = 0; i < caveats.count; i++)
        html_text(page, caveats.items[i]);
    html_close(page, ']');
    if (times.slices.count)
        put_times(page, &scaling, &times);
    html_close(page, '}');
    string_set_fini(&caveats);
    loss_times_fini(&times);
    scaling_fini(&scaling);
}
