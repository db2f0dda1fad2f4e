/* The page's verdict: the account and the sentences of --scaling.  */
#include "reporter/export/html.h"

#include "reporter/analysis/scaling.h"

enum {
    MOST_LOSSES = 8
};

static void put_loss(struct page *page, const struct scaling *scaling,
                     const struct scaling_loss *loss)
{
    html_open(page, NULL, '{');
    html_key(page, "kind");
    html_text(page, scaling_kind_name(loss->kind));
    html_key(page, "time");
    html_seconds(page, loss->seconds);
    html_key(page, "finding");
    html_own_text(page, scaling_finding(scaling, loss));
    html_key(page, "advice");
    html_own_text(page, scaling_advice(scaling, loss));
    html_open(page, "place", '[');
    if (loss->where.function != FUNCTION_ROOT)
        html_place(page, loss->where);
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
    scaling_init(&scaling, page->profile);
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
    html_close(page, '}');
    string_set_fini(&caveats);
    scaling_fini(&scaling);
}
