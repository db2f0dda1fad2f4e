/* --format=svg: a flame graph with callers above callees.  It has tooltips but no script, so it
   can be shown wherever a picture can.  */
#include "reporter/analysis/wait_kinds.h"
#include "reporter/export/export.h"
#include "reporter/export/label.h"
#include "reporter/util/text.h"

#include <stdlib.h>

/* In pixels.  */
enum {
    GRAPH_WIDTH = 1180,
    MARGIN = 10,
    HEADING_HEIGHT = 36,
    FRAME_HEIGHT = 18,
    CHARACTER_WIDTH = 7,
    PADDING = 3
};

static const char style[] =
    "<style>\n"
    "svg{background:#fff}text{font:11px monospace;fill:#1b1f27;white-space:pre}\n"
    ".heading{font:bold 15px sans-serif}g:hover rect{stroke:#1f5fd0}\n"
    ".program{fill:#f6b26f}.library{fill:#8fcfc4}.waiting{fill:#b3bfe0}.other{fill:#d6d8dc}\n"
    "@media(prefers-color-scheme:dark){svg{background:#191c23}text{fill:#e8eaef}\n"
    ".program{fill:#8f4f1c}.library{fill:#22665d}.waiting{fill:#46527d}.other{fill:#41454e}}\n"
    "</style>\n";

struct frame {
    const char *title; /* of what is no function */
    uint32_t function;
    uint32_t row;
    double start, seconds;
    const char *colour;
};

struct graph {
    const struct report *report;
    struct frame *frames;
    size_t count;
    double seconds;
};

static void add_part(struct graph *graph, const struct part *part)
{
    struct tally tally;
    tally_init(&tally, graph->report->profile, part, TALLY_EXPORT);
    struct activity *activities = wait_kinds_classify(tally.profile, &tally.tree);
    double *next_start = xcalloc(tally.tree.count, sizeof *next_start);
    for (size_t i = 0; i < tally.tree.count; i++) {
        const struct node *node = &tally.tree.nodes[i];
        double *start = i ? &next_start[node->parent] : &graph->seconds;
        *APPEND(graph->frames, graph->count) = (struct frame){
            .title = i ? NULL : part->label,
            .function = node->function,
            .row = node->depth + view_is_split(graph->report),
            .start = *start,
            .seconds = cost_seconds(node->total),
            .colour = activities[i].colour,
        };
        next_start[i] = *start;
        *start += cost_seconds(node->total);
    }
    free(next_start);
    free(activities);
    tally_fini(&tally);
}

static double pixels(const struct graph *graph, double seconds)
{
    return view_percent(seconds, graph->seconds) * GRAPH_WIDTH / 100;
}

static bool is_visible(const struct graph *graph, const struct frame *frame)
{
    return pixels(graph, frame->seconds) >= 0.1;
}

/* Write at most COLUMNS characters of TEXT, the last of them an ellipsis if there were more.  */
static void put_clipped(FILE *out, const char *text, unsigned columns)
{
    char *safe = text_safe(text), *last = safe;
    for (unsigned column = 1; *last && column < columns; column++)
        last += text_character_size(last);
    bool clipped = *last && last[text_character_size(last)];
    if (clipped)
        *last = '\0';
    text_put_markup(out, safe);
    fputs(clipped ? "&#8230;" : "", out);
    free(safe);
}

static void put_frame(const struct graph *graph, const struct frame *frame)
{
    const struct profile *profile = graph->report->profile;
    FILE *out = graph->report->out;
    double x = MARGIN + pixels(graph, frame->start), width = pixels(graph, frame->seconds);
    unsigned y = HEADING_HEIGHT + frame->row * FRAME_HEIGHT;
    char *name = frame->title ? xstrdup(frame->title) : view_label(profile, frame->function);
    fputs("<g><title>", out);
    text_put_markup(out, name);
    free(name);
    fprintf(out,
            " (%.6f s, %.1f%%)</title>"
            "<rect class=\"%s\" x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\"/>",
            frame->seconds, view_percent(frame->seconds, cost_seconds(profile->whole.cost)),
            frame->colour, x, y, width > PADDING ? width - 1 : width, FRAME_HEIGHT - 1);
    if (width > 2 * PADDING + 3 * CHARACTER_WIDTH) {
        unsigned columns = (unsigned)(width - 2 * PADDING) / CHARACTER_WIDTH;
        name =
            frame->title ? xstrdup(frame->title) : label_within(profile, frame->function, columns);
        fprintf(out, "<text x=\"%.2f\" y=\"%u\">", x + PADDING, y + FRAME_HEIGHT - 6);
        put_clipped(out, name, columns);
        fputs("</text>", out);
        free(name);
    }
    fputs("</g>\n", out);
}

static void put_heading(const struct graph *graph)
{
    static const char *const colours[] = {"program", "library", "waiting", "other"};
    const struct profile *profile = graph->report->profile;
    FILE *out = graph->report->out;
    fprintf(out, "<text class=\"heading\" x=\"%d\" y=\"23\">", MARGIN);
    put_clipped(out, text_base_name(profile->executable), 40);
    char *stretch = view_stretch(profile), *split = view_cpu_split(profile);
    fprintf(out, ": %.3f s of %s%s%s%s</text>\n", cost_seconds(profile->whole.cost),
            profile_clock_name(profile), stretch, split,
            profile->has_stacks ? "" : ", with no stacks");
    free(stretch);
    free(split);
    for (size_t i = 0; i < COUNT_OF(colours); i++) {
        size_t x = GRAPH_WIDTH - 80 * (COUNT_OF(colours) - i) + 3 * (size_t)MARGIN;
        fprintf(out,
                "<rect class=\"%s\" x=\"%zu\" y=\"14\" width=\"10\" height=\"10\"/>"
                "<text x=\"%zu\" y=\"23\">%s</text>\n",
                colours[i], x, x + 14, colours[i]);
    }
}

int export_svg(const struct report *report)
{
    struct graph graph = {.report = report};
    for (size_t i = 0; i < report->part_count; i++)
        add_part(&graph, &report->parts[i]);
    if (view_is_split(report))
        *APPEND(graph.frames, graph.count) = (struct frame){
            .title = report->profile->whole.label, .seconds = graph.seconds, .colour = "other"};

    unsigned rows = 0;
    for (size_t i = 0; i < graph.count; i++)
        if (is_visible(&graph, &graph.frames[i]) && graph.frames[i].row >= rows)
            rows = graph.frames[i].row + 1;
    unsigned width = GRAPH_WIDTH + 2 * MARGIN;
    unsigned height = HEADING_HEIGHT + rows * FRAME_HEIGHT + MARGIN;
    fprintf(report->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
            "viewBox=\"0 0 %u %u\">\n%s",
            width, height, width, height, style);
    put_heading(&graph);
    for (size_t i = 0; i < graph.count; i++)
        if (is_visible(&graph, &graph.frames[i]))
            put_frame(&graph, &graph.frames[i]);
    fputs("</svg>\n", report->out);
    free(graph.frames);
    return EXIT_SUCCESS;
}
