#include "reporter/summary/summary.h"

#include "reporter/load/load.h"
#include "reporter/summary/sections.h"
#include "reporter/util/diag.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    LEAST_COLUMNS = 80,
    PROGRAM_COLUMNS = 40,
    LABEL_COLUMNS = 11, /* of a line of the header */
    NOTE_ROWS = 6,      /* for all the notes */
    ROWS_PER_NOTE = 3   /* and for one */
};

static int width_of(FILE *out)
{
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) != 0 || !size.ws_col || size.ws_col > SCREEN_COLUMNS)
        return SCREEN_COLUMNS;
    return size.ws_col < LEAST_COLUMNS ? LEAST_COLUMNS : size.ws_col;
}

/* The text report's header, with no notes and no colour; to be freed.  */
static char *header_text(const struct report *report)
{
    char *text, *program = columns_fit(report->profile->executable, PROGRAM_COLUMNS);
    size_t size;
    struct profile profile = *report->profile;
    profile.executable = program;
    profile.notes = (struct string_set){0};
    profile.whole.samplers = 0;
    struct report plain = *report;
    plain.profile = &profile;
    plain.colour = false;
    plain.out = open_memstream(&text, &size);
    if (!plain.out)
        out_of_memory();
    view_header(&plain);
    if (fclose(plain.out) != 0)
        out_of_memory();
    free(program);
    return text;
}

static void add_header(struct summary *summary)
{
    char *text = header_text(summary->report), *rest = text;
    screen_add_folded(&summary->screen, STYLE_HEADING, 0, "", strsep(&rest, "\n"), 2);
    /* An indented line is a detail of the one above.  */
    while (rest && *rest) {
        const char *line = strsep(&rest, "\n");
        char *label = xformat("%.*s", LABEL_COLUMNS, line);
        if (*line == ' ')
            screen_add(&summary->screen, STYLE_PLAIN, SCREEN_ROWS, "%s", line);
        else
            screen_add_folded(&summary->screen, STYLE_PLAIN, 2, label, line + strlen(label), 2);
        free(label);
    }
    free(text);
}

/* Add NOTES, each after LABEL, in at most NOTE_ROWS lines.  */
static void add_notes(struct screen *screen, const char *label, const struct string_set *notes)
{
    size_t end = screen->count + NOTE_ROWS - 1, whole = 0;
    for (size_t i = 0; i < notes->count && screen->count < end; i++) {
        size_t room = end - screen->count;
        whole += screen_add_folded(screen, STYLE_PLAIN, 0, label, notes->items[i],
                                   room < ROWS_PER_NOTE ? room : ROWS_PER_NOTE);
    }
    if (whole < notes->count)
        screen_add(screen, STYLE_PLAIN, 0, "%snotes cut short or left out: %zu; -p gives them all",
                   label, notes->count - whole);
}

/* Print the screen, and MESSAGES below it.  Only a terminal lacks the room for them all.  */
static void print(struct summary *summary, const struct string_set *messages)
{
    struct screen errors = {.width = width_of(stderr)};
    if (isatty(STDERR_FILENO))
        add_notes(&errors, PROGRAM_NAME ": ", messages);
    screen_print(&summary->screen, summary->report, SCREEN_ROWS - errors.count);
    fflush(summary->report->out);
    screen_print(&errors, &(struct report){.out = stderr}, NOTE_ROWS);
    for (size_t i = 0; !errors.count && i < messages->count; i++)
        diag("%s", messages->items[i]);
    screen_fini(&errors);
}

unsigned summary_load_flags(const struct options *options)
{
    if (options->threads.count)
        return LOAD_LINES | LOAD_THREADS;
    return LOAD_LINES | LOAD_TIMELINE | LOAD_PEERS | (options->idle ? 0U : LOAD_IDLE_APART);
}

int summary_print(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct summary summary = {report, profile, .screen = {.width = width_of(report->out)}};
    tally_init(&summary.tally, profile, &profile->whole, TALLY_WHOLE);
    summary.own = blame_own_locations(&summary.tally);

    add_header(&summary);
    if (!report->terminal)
        add_notes(&summary.screen, "Note:      ", &profile->notes);
    summary_add_verdict(&summary);
    summary_add_functions(&summary);
    summary_add_lines(&summary);
    summary_add_hot_path(&summary);
    summary_add_threads(&summary);
    summary_add_next(&summary);

    struct string_set messages = diag_take_held();
    print(&summary, &messages);
    string_set_fini(&messages);
    screen_fini(&summary.screen);
    free(summary.own);
    tally_fini(&summary.tally);
    return EXIT_SUCCESS;
}
