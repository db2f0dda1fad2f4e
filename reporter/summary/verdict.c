/* The verdict: which function and line to look at first, and how well the threads used the CPUs. */
#include "reporter/summary/sections.h"

#include "reporter/analysis/scaling.h"
#include "reporter/util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_COLUMNS = 48,
    ROWS_PER_SENTENCE = 3,
    NOTABLE_PERCENT = 10
};

enum time_kind {
    WORKING,
    WAITING
};

/* The function with the most of one kind of time, and its line with the most.  */
struct suspect {
    uint32_t function; /* FUNCTION_ROOT if there is none */
    double seconds;
    struct blamed line;
};

struct verdict {
    struct summary *summary;
    const char *label; /* of its next sentence */
    size_t spare;
};

static double seconds_of_kind(const struct blamed *item, enum time_kind kind)
{
    return kind == WORKING ? item->working_seconds : item->waiting_seconds;
}

/* TAKES is as for blame_init.  */
static struct suspect find_suspect(const struct summary *summary, const bool *takes,
                                   enum time_kind kind)
{
    const struct location *locations = summary->profile->locations;
    double *sums = xcalloc(summary->profile->function_count, sizeof *sums);
    struct blame blame;
    blame_init(&blame, &summary->tally, takes);
    struct suspect suspect = {0};
    for (const struct blamed *item = blame.items; item < blame.items + blame.count; item++) {
        uint32_t function = locations[item->location].function;
        sums[function] += seconds_of_kind(item, kind);
        if (sums[function] > suspect.seconds)
            suspect = (struct suspect){.function = function, .seconds = sums[function]};
    }
    for (const struct blamed *item = blame.items; item < blame.items + blame.count; item++)
        if (locations[item->location].function == suspect.function &&
            locations[item->location].line &&
            seconds_of_kind(item, kind) > seconds_of_kind(&suspect.line, kind))
            suspect.line = *item;
    blame_fini(&blame);
    free(sums);
    return suspect;
}

/* Add SENTENCE, and free it.  The later ones go first from a crowded screen.  */
static void say(struct verdict *verdict, char *sentence)
{
    screen_add_folded(&verdict->summary->screen, STYLE_PLAIN, verdict->spare++ / 4, verdict->label,
                      sentence, ROWS_PER_SENTENCE);
    verdict->label = "           ";
    free(sentence);
}

/* Name SUSPECT's costliest line, whose time is a share of WHOLE.  */
static void say_line(struct verdict *verdict, const struct suspect *suspect, enum time_kind kind,
                     double whole)
{
    const struct summary *summary = verdict->summary;
    const struct blamed *line = &suspect->line;
    if (!summary->own[line->location])
        return;
    char *place = summary_place(summary, summary->profile->locations[line->location]);
    char *callee = summary_name(summary, line->callee, NAME_COLUMNS);
    bool calls = line->callee_seconds > line->seconds / 2;
    say(verdict, xformat("%s %s (%.0f%%)%s%s.",
                         kind == WORKING ? "Its costliest line is" : "It waits most at", place,
                         view_percent(seconds_of_kind(line, kind), whole),
                         calls ? ", mostly in " : "", calls ? callee : ""));
    free(callee);
    free(place);
}

static void say_suspect(struct verdict *verdict, const char *opening, const struct suspect *suspect)
{
    const struct summary *summary = verdict->summary;
    double whole = summary->tally.cost.running;
    const struct row *row = tally_row(&summary->tally, suspect->function);
    double percent = view_percent(suspect->seconds, whole);
    double total_percent = view_percent(row->total.running, whole);
    bool calls_libraries = percent - view_percent(row->self.running, whole) >= 0.5;
    char *name = summary_name(summary, suspect->function, NAME_COLUMNS);
    char *total = total_percent - percent >= NOTABLE_PERCENT
                      ? xformat(", and %.0f%% with all that it calls", total_percent)
                      : xstrdup("");
    say(verdict, xformat("%s%s takes %.0f%% of the CPU time%s%s.", opening, name, percent,
                         calls_libraries ? " with its library calls" : "", total));
    free(total);
    say_line(verdict, suspect, WORKING, whole);
    free(name);
}

static bool is_header(const char *file)
{
    static const char *const patterns[] = {"*.h",      "*.hh",  "*.h[px+][px+]",
                                           "*.[it]pp", "*.inl", "*.tcc"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], file, 0) == 0)
            return true;
    return false;
}

static bool share_directory(const char *a, const char *b)
{
    ptrdiff_t length = text_base_name(a) - a;
    return length == text_base_name(b) - b && strncmp(a, b, (size_t)length) == 0;
}

/* A header that lies apart from the source that uses it is likely to be a library of templates.
   Few would change that, so if SUSPECT is in one, tell which source leads to it.  */
static void say_user_of_headers(struct verdict *verdict, const struct suspect *suspect)
{
    struct summary *summary = verdict->summary;
    const struct profile *profile = summary->profile;
    const char *header = profile->locations[suspect->line.location].file;
    if (!header || !is_header(header))
        return;
    bool *takes = xcalloc(profile->location_count, sizeof *takes);
    for (size_t i = 0; i < profile->location_count; i++) {
        const char *file = profile->locations[i].file;
        takes[i] = summary->own[i] && file && !is_header(file);
    }
    struct suspect user = find_suspect(summary, takes, WORKING);
    const char *source = profile->locations[user.line.location].file;
    if (source && user.function != suspect->function && !share_directory(header, source))
        say_suspect(verdict, "Outside headers, ", &user);
    free(takes);
}

/* A library's function is named first only if it costs more than any one of the user's does, with
   all the libraries that it calls.  */
static void say_work(struct verdict *verdict)
{
    struct summary *summary = verdict->summary;
    bool *all = xcalloc(summary->profile->location_count, sizeof *all);
    for (size_t i = FUNCTION_FIRST_REAL; i < summary->profile->location_count; i++)
        all[i] = true;
    struct suspect any = find_suspect(summary, all, WORKING);
    struct suspect own = find_suspect(summary, summary->own, WORKING);
    free(all);
    const struct suspect *first =
        any.seconds > own.seconds && any.function != own.function ? &any : &own;
    if (!first->function)
        return;
    summary->leads_with_work = !verdict->spare;
    bool is_flat = view_percent(first->seconds, summary->tally.cost.running) < NOTABLE_PERCENT;
    say_suspect(verdict, is_flat ? "No function stands out: " : "", first);
    if (first == &any && own.function)
        say_suspect(verdict, "In your own code, ", &own);
    say_user_of_headers(verdict, &own);
    summary->culprit = summary->culprit ? summary->culprit : first->function;
}

static void say_wait(struct verdict *verdict, const struct suspect *suspect)
{
    struct summary *summary = verdict->summary;
    char *name = summary_name(summary, suspect->function, NAME_COLUMNS);
    say(verdict, xformat("%s waits for %.2f s, %.0f%% of the time.", name, suspect->seconds,
                         summary_percent(summary, suspect->seconds)));
    say_line(verdict, suspect, WAITING, cost_seconds(summary->tally.cost));
    summary->culprit = summary->culprit ? summary->culprit : suspect->function;
    free(name);
}

/* Whether the run waited so much, and ran so little, that its work is not worth a word.  */
static bool hardly_ran(const struct profile *profile)
{
    const double few_periods = 10;
    struct cost cost = profile->whole.cost;
    return cost.running < few_periods * profile->period_seconds &&
           view_percent(cost.running, cost.waiting) < NOTABLE_PERCENT && cost.waiting > 0;
}

/* With no account of the CPUs, the greater of work and waiting comes first.  */
static void say_work_and_waits(struct verdict *verdict)
{
    const struct summary *summary = verdict->summary;
    struct suspect waiter = find_suspect(summary, summary->own, WAITING);
    double percent = summary_percent(summary, waiter.seconds);
    if (percent > 50)
        say_wait(verdict, &waiter);
    if (percent <= 50 || !hardly_ran(summary->profile))
        say_work(verdict);
    if (percent <= 50 && percent >= NOTABLE_PERCENT)
        say_wait(verdict, &waiter);
}

/* The greatest loss that matters and that the reader can do something about, or NULL.  */
static const struct scaling_loss *choose_loss(const struct scaling *scaling)
{
    for (size_t i = 0; i < scaling->finding_count; i++) {
        const struct scaling_loss *loss = &scaling->findings[i];
        if (loss->where.function != FUNCTION_ROOT || loss->kind == SCALING_STARVED)
            return loss;
    }
    return NULL;
}

/* A great loss of CPUs comes before the work.  But a server is blocked for most of its life, and
   through no fault of its own.  */
static bool comes_first(const struct scaling *scaling, const struct scaling_loss *loss)
{
    if (loss->kind == SCALING_BLOCKED || loss->kind == SCALING_IDLE)
        return hardly_ran(scaling->profile);
    return view_percent(loss->saving_seconds, scaling->elapsed_seconds) >= NOTABLE_PERCENT;
}

static void say_work_and_scaling(struct verdict *verdict)
{
    struct summary *summary = verdict->summary;
    struct scaling scaling;
    scaling_init(&scaling, summary->profile);
    const struct scaling_loss *loss = choose_loss(&scaling);
    bool leads = loss && comes_first(&scaling, loss);
    if (!leads)
        say_work(verdict);
    if (loss || scaling.most_workers > 1)
        say(verdict, scaling_verdict(&scaling));
    if (loss)
        say(verdict, scaling_finding(&scaling, loss));
    if (leads && !hardly_ran(summary->profile))
        say_work(verdict);
    summary->loses_to_lock = loss && loss->kind == SCALING_LOCK;
    if (loss && !summary->culprit)
        summary->culprit = loss->where.function;
    scaling_fini(&scaling);
}

void summary_add_verdict(struct summary *summary)
{
    static const char label[] = "Verdict:   ";
    struct verdict verdict = {summary, label, 0};
    screen_add(&summary->screen, STYLE_PLAIN, 0, "%s", "");
    if (summary->profile->thread_count > 1 && !scaling_obstacle(summary->profile))
        say_work_and_scaling(&verdict);
    else
        say_work_and_waits(&verdict);
    if (verdict.label == label)
        say(&verdict, xstrdup("No function was sampled at work."));
}
