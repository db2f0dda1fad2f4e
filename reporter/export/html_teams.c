/* What the page compares: the programs, the processes and the threads.  */
#include "reporter/export/html.h"

#include "reporter/analysis/balance.h"
#include "reporter/analysis/programs.h"
#include "reporter/options/options.h"

#include <stdlib.h>

enum {
    WAITS_SHOWN = 4, /* for each peer */
    /* The items of one table that a team's peers share, which bounds the page's size.  */
    TEAM_ITEMS = 40000,
    LEAST_ITEMS = 4 /* for each peer */
};

static void put_waits(struct page *page, const struct peer *peer)
{
    html_open(page, "split", '[');
    html_seconds(page, peer->working);
    html_seconds(page, peer->waiting);
    html_seconds(page, peer->ready);
    html_close(page, ']');
    html_open(page, "waits", '[');
    for (size_t i = 0; i < peer->site_count && i < WAITS_SHOWN; i++) {
        const struct wait_site *site = &peer->sites[i];
        html_function(page, site->call);
        html_function(page, site->user);
        html_seconds(page, site->seconds);
    }
    html_close(page, ']');
}

static void put_spreads(struct page *page, const struct balance *balance)
{
    html_open(page, "spreads", '[');
    for (size_t i = 0; i < balance->spread_count; i++) {
        const struct spread *spread = &balance->spreads[i];
        html_function(page, spread->function);
        html_number(page, spread->peer_count);
        html_seconds(page, spread->least);
        html_seconds(page, spread->mean);
        html_seconds(page, spread->greatest);
        html_number(page, spread->slowest);
        html_number(page, spread->within_error);
    }
    html_close(page, ']');
    html_open(page, "findings", '[');
    for (size_t i = 0; i < balance->spread_count; i++)
        if (!balance->spreads[i].within_error && !balance->spreads[i].is_repeat)
            html_function(page, balance->spreads[i].function);
    html_close(page, ']');
}

static void put_team(struct page *page, const char *noun, const struct part *parts, size_t count)
{
    const struct profile *profile = page->profile;
    bool are_programs = parts != profile->threads && parts != profile->processes;
    bool *selected = tally_selection(profile);
    struct balance balance;
    balance_init(&balance, profile, parts, count, selected);
    free(selected);
    html_open(page, NULL, '{');
    html_key(page, "noun");
    html_text(page, noun);
    html_key(page, "key");
    html_text(page, are_programs ? "program" : parts == profile->threads ? "thread" : "process");
    html_open(page, "scopes", '[');
    for (size_t i = 0; i < count; i++) {
        html_open(page, NULL, '{');
        html_scope(page, &parts[i], LEAST_ITEMS + TEAM_ITEMS / count);
        html_member(page, "id", are_programs ? parts[i].program : i);
        html_member(page, "weight", balance.peers[i].weight);
        html_member(page, "idle", parts[i].is_idle);
        put_waits(page, &balance.peers[i]);
        html_close(page, '}');
    }
    html_close(page, ']');
    put_spreads(page, &balance);
    html_close(page, '}');
    balance_fini(&balance);
}

void html_teams(struct page *page)
{
    const struct profile *profile = page->profile;
    html_open(page, "teams", '[');
    if (profile->program_count > 1) {
        struct programs programs;
        const struct part *whole = &profile->whole;
        programs_init(&programs, profile, &whole, 1);
        put_team(page, "programs", programs.parts, programs.count);
        programs_fini(&programs);
    }
    if (profile->process_count > 1)
        put_team(page, profile->processes[0].rank >= 0 ? "ranks" : "processes", profile->processes,
                 profile->process_count);
    /* With one thread in each process, this would repeat the processes.  */
    if (profile->thread_count > (profile->options->per_thread ? 1 : profile->process_count))
        put_team(page, "threads", profile->threads, profile->thread_count);
    html_close(page, ']');
}
