/* --format=html: one page that needs nothing else.  The files of html/ are its markup, style and
   script; this adds the profile as JSON, which html/data.js describes.  */
#include "reporter/export/html.h"

#include "reporter/analysis/blame.h"
#include "reporter/export/export.h"
#include "reporter/export/label.h"
#include "reporter/util/text.h"
#include "reporter/view/table_writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHORT_NAME_WIDTH = 40
};

static const unsigned char page_markup[] = {
#include "reporter/html/markup.inc"
};
static const unsigned char page_style[] = {
#include "reporter/html/style.inc"
};
static const unsigned char page_script[] = {
#include "reporter/html/script.inc"
};

static void put_function(struct page *page, uint32_t index)
{
    char *label = view_label(page->profile, index);
    char *brief = label_within(page->profile, index, SHORT_NAME_WIDTH);
    char *bare = label_within(page->profile, index, 0);
    html_number(page, index);
    html_text(page, label);
    html_text(page, strcmp(brief, label) == 0 ? "" : brief);
    html_text(page, strcmp(bare, brief) == 0 ? "" : bare);
    html_number(page, page->profile->functions[index].object);
    struct location head = profile_definition(page->profile, index);
    html_number(page,
                head.file && head.line ? excerpts_want(&page->excerpts, page->profile, &head) : 0);
    html_number(page, head.file ? head.line : 0);
    free(bare);
    free(brief);
    free(label);
}

/* The functions and the source that the rest has asked for.  */
static void put_names(struct page *page)
{
    const struct profile *profile = page->profile;
    html_open(page, "functions", '[');
    for (uint32_t i = 0; i < profile->function_count; i++)
        if (page->used[i])
            put_function(page, i);
    html_close(page, ']');
    html_open(page, "aliases", '[');
    for (uint32_t i = 0; i < profile->function_count; i++) {
        for (const char **alias = profile->functions[i].aliases; page->used[i] && alias && *alias;
             alias++) {
            html_number(page, i);
            html_text(page, *alias);
        }
    }
    html_close(page, ']');
    html_open(page, "libraries", '[');
    for (size_t i = 0; i < profile->object_count; i++)
        html_text(page, profile->objects[i].is_program ? "" : profile->objects[i].name);
    html_close(page, ']');
    html_key(page, "files");
    excerpts_put_json(&page->excerpts, page->out, profile->options);
}

static void put_facts(struct page *page)
{
    const struct profile *profile = page->profile;
    const struct part *whole = &profile->whole;
    html_member(page, "runs", profile->run_count);
    html_member(page, "threads", whole->thread_count);
    html_member(page, "idleThreads", profile->idle.thread_count);
    html_member(page, "execs", profile->exec_count);
    html_member(page, "hasStacks", profile->has_stacks);
    html_member(page, "hasCalls", profile->has_calls);
    html_member(page, "isStretch", profile->is_stretch);
    html_member(page, "samples", whole->cost.samples);
    html_open(page, "times", '[');
    html_seconds(page, whole->elapsed_seconds);
    html_seconds(page, whole->user_seconds);
    html_seconds(page, whole->system_seconds);
    html_seconds(page, whole->cost.waiting);
    html_seconds(page, whole->cost.ready);
    html_time(page, whole->overhead);
    html_seconds(page, cost_seconds(profile->idle.cost));
    html_close(page, ']');
}

static void put_profile(struct page *page, const struct report *report)
{
    const struct profile *profile = page->profile;
    table_writer_open_json(report, &profile->notes);
    put_facts(page);
    html_open(page, "whole", '{');
    html_scope(page, &profile->whole, SIZE_MAX);
    html_close(page, '}');
    html_teams(page);
    html_scaling(page);
    struct locks locks;
    locks_init(&locks, profile, &profile->whole);
    html_locks(page, &locks);
    html_timeline(page, &locks);
    locks_fini(&locks);
    put_names(page);
    html_close(page, '}');
}

/* The locations that the costliest lines are sought among: the user's own, or all where those
   stand for little of the work, as in a stripped program.  To be freed.  */
static bool *choose_own(const struct profile *profile)
{
    struct tally tally;
    tally_init(&tally, profile, &profile->whole, TALLY_WHOLE);
    bool *own = blame_own_locations(&tally);
    struct blame blame;
    blame_init(&blame, &tally, own);
    double seconds = 0;
    for (size_t i = 0; i < blame.count; i++)
        seconds += blame.items[i].working_seconds;
    struct activity *activities = wait_kinds_classify(profile, &tally.tree);
    if (seconds < activities[0].work.running / 4)
        for (size_t i = FUNCTION_FIRST_REAL; i < profile->location_count; i++)
            own[i] = true;
    free(activities);
    blame_fini(&blame);
    tally_fini(&tally);
    return own;
}

int export_html(const struct report *report)
{
    FILE *out = report->out;
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>",
          out);
    text_put_markup(out, text_base_name(report->profile->executable));
    fputs("</title>\n<style>\n", out);
    fwrite(page_style, 1, sizeof page_style, out);
    fputs("</style>\n", out);
    fwrite(page_markup, 1, sizeof page_markup, out);

    struct page page = {.profile = report->profile,
                        .out = out,
                        .separator = "",
                        .own = choose_own(report->profile),
                        .used = xcalloc(report->profile->function_count, sizeof *page.used)};
    fputs("<script id=\"profile\" type=\"application/json\">\n", out);
    put_profile(&page, report);
    fputs("\n</script>\n<script>\n\"use strict\";\n", out);
    fwrite(page_script, 1, sizeof page_script, out);
    fputs("</script>\n</html>\n", out);
    excerpts_fini(&page.excerpts);
    free(page.own);
    free(page.used);
    return EXIT_SUCCESS;
}
