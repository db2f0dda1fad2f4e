/* --format=html: one page that needs nothing else.  The files of html/ are its markup, style and
   script; this adds the profile as JSON, which html/model.js reads.  Times are in microseconds, and
   each long table is one flat array.  */
#include "reporter/analysis/balance.h"
#include "reporter/analysis/programs.h"
#include "reporter/export/excerpts.h"
#include "reporter/export/export.h"
#include "reporter/export/label.h"
#include "reporter/util/text.h"
#include "reporter/view/table_writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORT_NAME_WIDTH = 40,
    WAITS_SHOWN = 3 /* for each peer */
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

struct page {
    const struct profile *profile;
    FILE *out;
    const char *separator; /* before the next item of the open array */
    bool *used;            /* a flag for each function */
    struct excerpts excerpts;
};

static void open_array(struct page *page, const char *key)
{
    fprintf(page->out, ",\n\"%s\":[", key);
    page->separator = "";
}

static void close_array(struct page *page)
{
    putc(']', page->out);
    page->separator = ",";
}

static FILE *next_item(struct page *page)
{
    fputs(page->separator, page->out);
    page->separator = ",";
    return page->out;
}

static void put_number(struct page *page, uint64_t number)
{
    fprintf(next_item(page), "%" PRIu64, number);
}

static void put_time(struct page *page, struct cost cost)
{
    put_number(page, cost_microseconds(cost));
}

static void put_seconds(struct page *page, double seconds)
{
    put_time(page, (struct cost){.running = seconds});
}

/* As a string where JavaScript's numbers would round it.  */
static void put_calls(struct page *page, uint64_t calls)
{
    fprintf(next_item(page), calls >> 53 ? "\"%" PRIu64 "\"" : "%" PRIu64, calls);
}

static void put_function(struct page *page, uint32_t function)
{
    page->used[function] = true;
    put_number(page, function);
}

static void put_graph(struct page *page, const struct tally *tally)
{
    open_array(page, "rows");
    for (size_t i = 0; i < tally->row_count; i++) {
        put_function(page, tally->rows[i].function);
        put_calls(page, tally->rows[i].calls);
        put_time(page, tally->rows[i].self);
        put_time(page, tally->rows[i].total);
    }
    close_array(page);
    open_array(page, "arcs");
    for (size_t i = 0; i < tally->arc_count; i++) {
        put_function(page, tally->arcs[i].caller);
        put_function(page, tally->arcs[i].callee);
        put_calls(page, tally->arcs[i].calls);
        put_time(page, tally->arcs[i].total);
    }
    close_array(page);
}

static void put_lines(struct page *page, const struct tally *tally)
{
    open_array(page, "lines");
    for (size_t i = 0; i < tally->line_count; i++) {
        const struct line *line = &tally->lines[i];
        const struct location *location = &page->profile->locations[line->location];
        if (!location->file || location->line == 0)
            continue;
        put_function(page, location->function);
        put_number(page, excerpts_want(&page->excerpts, page->profile, location));
        put_number(page, location->line);
        put_calls(page, line->calls);
        put_time(page, line->self);
        put_time(page, line->total);
    }
    close_array(page);
}

static void put_stacks(struct page *page, const struct tree *tree)
{
    struct activity *activities = wait_kinds_classify(page->profile, tree);
    open_array(page, "nodes");
    for (size_t i = 1; i < tree->count; i++) {
        put_number(page, tree->nodes[i].parent);
        put_function(page, tree->nodes[i].function);
        put_time(page, tree->nodes[i].self);
    }
    fputs("],\n\"colours\":\"", page->out);
    for (size_t i = 0; i < tree->count; i++)
        putc(activities[i].colour[0], page->out);
    putc('"', page->out);
    free(activities);
}

/* The members that every scope has.  The object is left open.  */
static void open_scope(struct page *page, const struct part *part)
{
    struct tally tally;
    tally_init(&tally, page->profile, part, TALLY_EXPORT);
    fputs("{\"name\":", page->out);
    text_put_json(page->out, part->label);
    fprintf(page->out, ",\"time\":%" PRIu64, cost_microseconds(tally.cost));
    put_graph(page, &tally);
    put_lines(page, &tally);
    put_stacks(page, &tally.tree);
    tally_fini(&tally);
}

static void put_peer(struct page *page, const struct peer *peer)
{
    open_scope(page, peer->part);
    open_array(page, "split");
    put_seconds(page, peer->working);
    put_seconds(page, peer->waiting);
    close_array(page);
    open_array(page, "waits");
    for (size_t i = 0; i < peer->site_count && i < WAITS_SHOWN; i++) {
        const struct wait_site *site = &peer->sites[i];
        put_function(page, site->call);
        put_function(page, site->user == FUNCTION_ROOT ? site->call : site->user);
        put_number(page, wait_site_is_idle(site));
        put_seconds(page, site->seconds);
    }
    close_array(page);
    open_array(page, "works");
    for (size_t i = 0; i < peer->work_count; i++) {
        if (peer->works[i].cost.running > 0) {
            put_function(page, peer->works[i].function);
            put_time(page, peer->works[i].cost);
        }
    }
    close_array(page);
    putc('}', page->out);
}

static void put_team(struct page *page, const char *noun, const struct part *parts, size_t count)
{
    bool *selected = tally_selection(page->profile);
    struct balance balance;
    balance_init(&balance, page->profile, parts, count, selected);
    free(selected);
    fprintf(next_item(page), "{\"noun\":\"%s\"", noun);
    open_array(page, "scopes");
    for (size_t i = 0; i < count; i++) {
        next_item(page);
        put_peer(page, &balance.peers[i]);
    }
    close_array(page);
    open_array(page, "spreads");
    for (size_t i = 0; i < balance.spread_count; i++) {
        const struct spread *spread = &balance.spreads[i];
        put_function(page, spread->function);
        put_number(page, spread->peer_count);
        put_seconds(page, spread->least);
        put_seconds(page, spread->mean);
        put_seconds(page, spread->greatest);
        put_number(page, spread->slowest);
        put_number(page, spread->within_error);
    }
    close_array(page);
    putc('}', page->out);
    balance_fini(&balance);
}

static void put_description(struct page *page, uint32_t index)
{
    const struct function *function = &page->profile->functions[index];
    char *label = view_label(page->profile, index);
    char *brief = label_within(page->profile, index, SHORT_NAME_WIDTH);
    char *bare = label_within(page->profile, index, 0);
    put_number(page, index);
    text_put_json(next_item(page), label);
    text_put_json(next_item(page), strcmp(brief, label) == 0 ? "" : brief);
    text_put_json(next_item(page), strcmp(bare, brief) == 0 ? "" : bare);
    put_number(page, function->object);
    struct location head = profile_definition(page->profile, index);
    put_number(page,
               head.file && head.line ? excerpts_want(&page->excerpts, page->profile, &head) : 0);
    put_number(page, head.file ? head.line : 0);
    free(bare);
    free(brief);
    free(label);
}

static void put_profile(struct page *page, const struct report *report)
{
    const struct profile *profile = page->profile;
    table_writer_open_json(report, &profile->notes);
    fprintf(page->out, "\"runs\":%zu,\"execs\":%zu,", profile->run_count, profile->exec_count);
    fprintf(page->out, "\"hasStacks\":%d,\"samples\":%" PRIu64 ",\"whole\":", profile->has_stacks,
            profile->whole.cost.samples);
    open_scope(page, &profile->whole);
    putc('}', page->out);

    open_array(page, "teams");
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
    if (profile->thread_count > (report->options->per_thread ? 1 : profile->process_count))
        put_team(page, "threads", profile->threads, profile->thread_count);
    close_array(page);

    open_array(page, "functions");
    for (uint32_t i = 0; i < profile->function_count; i++)
        if (page->used[i])
            put_description(page, i);
    close_array(page);
    open_array(page, "libraries");
    for (size_t i = 0; i < profile->object_count; i++)
        text_put_json(next_item(page),
                      profile->objects[i].is_program ? "" : profile->objects[i].name);
    close_array(page);
    fputs(",\n\"files\":", page->out);
    excerpts_put_json(&page->excerpts, page->out, report->options);
    putc('}', page->out);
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
                        .used = xcalloc(report->profile->function_count, sizeof *page.used)};
    fputs("<script id=\"profile\" type=\"application/json\">\n", out);
    put_profile(&page, report);
    fputs("\n</script>\n<script>\n\"use strict\";\n", out);
    fwrite(page_script, 1, sizeof page_script, out);
    fputs("</script>\n</html>\n", out);
    excerpts_fini(&page.excerpts);
    free(page.used);
    return EXIT_SUCCESS;
}
