#include "reporter/view/view.h"

#include "reporter/util/shorten.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TERMINAL_NAME_WIDTH = 60
};

/* Replace *TEXT by itself with ADDITION, which is freed, in parentheses.  */
static void append(char **text, char *addition)
{
    char *longer = xformat("%s (%s)", *text, addition);
    free(*text);
    free(addition);
    *text = longer;
}

char *view_decorate(const struct profile *profile, uint32_t function, const char *name)
{
    const struct function *it = &profile->functions[function];
    const struct object *program = profile_program_of(profile, function);
    char *label = xstrdup(name);
    if (it->is_inline)
        append(&label, xstrdup("inline"));
    if (program && profile->program_count > 1 && !it->is_unnamed)
        append(&label, xstrdup(program->name));
    return label;
}

char *view_label(const struct profile *profile, uint32_t function)
{
    return view_decorate(profile, function, profile->functions[function].name);
}

char *view_shorten(const struct report *report, const char *name)
{
    bool shortens = report->terminal && !report->options->full_names;
    return shortens ? shorten_types(name, TERMINAL_NAME_WIDTH) : xstrdup(name);
}

char *view_short_label(const struct report *report, uint32_t function)
{
    const struct function *it = &report->profile->functions[function];
    char *name = it->is_unnamed ? xstrdup(it->name) : view_shorten(report, it->name);
    if (it->is_inline)
        append(&name, xstrdup("inline"));
    return name;
}

char *view_name(const struct report *report, uint32_t function)
{
    const struct function *it = &report->profile->functions[function];
    char *name = view_short_label(report, function);
    uint32_t first_shown =
        report->profile->program_count > 1 ? OBJECT_EXECUTABLE : OBJECT_EXECUTABLE + 1;
    if (it->object >= first_shown && !it->is_unnamed)
        append(&name, xstrdup(report->profile->objects[it->object].name));
    if (report->options->inline_file_names && it->file)
        append(&name, xformat("%s:%" PRIu32, view_file(report, it->file), it->line));
    char *safe = text_safe(name);
    free(name);
    return safe;
}

void view_put_name(const struct report *report, const char *before, uint32_t function)
{
    char *name = view_name(report, function);
    fprintf(report->out, "%s%s", before, name);
    free(name);
}

void view_put_place(const struct report *report, const struct location *location)
{
    fputs(" at ", report->out);
    text_put(report->out, view_file(report, location->file));
    fprintf(report->out, ":%" PRIu32, location->line);
}

const char *view_file(const struct report *report, const char *file)
{
    return report->options->print_path ? file : text_base_name(file);
}

const char *view_style(const struct report *report, enum style style)
{
    static const char *const codes[] = {[STYLE_PLAIN] = "\033[m",
                                        [STYLE_HEADING] = "\033[1m",
                                        [STYLE_HOT] = "\033[31m",
                                        [STYLE_FAINT] = "\033[2m",
                                        [STYLE_WARNING] = "\033[33m"};
    return report->colour ? codes[style] : "";
}

void view_heading(const struct report *report, const char *title)
{
    fputs(view_style(report, STYLE_HEADING), report->out);
    text_put(report->out, title);
    fprintf(report->out, "%s\n\n", view_style(report, STYLE_PLAIN));
}

void view_explain(const struct report *report, const char *prose)
{
    if (!report->options->brief)
        fprintf(report->out, "\n%s%s%s\n", view_style(report, STYLE_FAINT), prose,
                view_style(report, STYLE_PLAIN));
}

double view_percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

char *view_cpu_split(const struct profile *profile)
{
    const struct part *whole = &profile->whole;
    return part_has_split(whole) ? xformat(" (%.2f s user, %.2f s system)", whole->user_seconds,
                                           whole->system_seconds)
                                 : xstrdup("");
}

char *view_stretch(const struct profile *profile)
{
    const struct timeline *span = &profile->whole.timeline;
    return profile->is_stretch ? xformat(" from %.3f s to %.3f s", span->start, span->end)
                               : xstrdup("");
}

bool view_is_split(const struct report *report)
{
    return report->parts != &report->profile->whole;
}
