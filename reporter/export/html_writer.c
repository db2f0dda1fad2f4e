/* Writes the values of the page's JSON, and notes which functions and source lines they need.  */
#include "reporter/export/html.h"

#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

static FILE *next_item(struct page *page)
{
    fputs(page->separator, page->out);
    page->separator = ",";
    return page->out;
}

void html_key(struct page *page, const char *key)
{
    fprintf(next_item(page), "\n\"%s\":", key);
    page->separator = "";
}

void html_open(struct page *page, const char *key, char bracket)
{
    if (key)
        html_key(page, key);
    putc(bracket, next_item(page));
    page->separator = "";
}

void html_close(struct page *page, char bracket)
{
    putc(bracket, page->out);
    page->separator = ",";
}

void html_text(struct page *page, const char *text)
{
    text_put_json(next_item(page), text);
}

void html_own_text(struct page *page, char *text)
{
    html_text(page, text);
    free(text);
}

void html_number(struct page *page, uint64_t number)
{
    fprintf(next_item(page), "%" PRIu64, number);
}

void html_member(struct page *page, const char *key, uint64_t number)
{
    html_key(page, key);
    html_number(page, number);
}

void html_time(struct page *page, struct cost cost)
{
    html_number(page, cost_microseconds(cost));
}

void html_seconds(struct page *page, double seconds)
{
    html_time(page, (struct cost){.running = seconds > 0 ? seconds : 0});
}

/* As a string where JavaScript's numbers would round it.  */
void html_calls(struct page *page, uint64_t calls)
{
    fprintf(next_item(page), calls >> 53 ? "\"%" PRIu64 "\"" : "%" PRIu64, calls);
}

void html_function(struct page *page, uint32_t function)
{
    page->used[function] = true;
    html_number(page, function);
}

void html_place(struct page *page, struct location location)
{
    bool has_line = location.file && location.line;
    html_function(page, location.function);
    html_number(page, has_line ? excerpts_want(&page->excerpts, page->profile, &location) : 0);
    html_number(page, has_line ? location.line : 0);
}
