/* --locks: each contended lock, who waited for it, and who held it meanwhile.  */
#include "reporter/analysis/locks.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"
#include "reporter/view/table_writer.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_LOCKS = 20, /* without --top and --threshold */
    MOST_PARTIES = 5
};

/* Less would be printed as 0.00 s.  */
static const double least_seconds = 0.005;

/* Holders' shares that are closer than this need no remark.  */
static const double notable_error = 0.05;

static void put_party(const struct report *report, const char *title,
                      const struct lock_party *party, double whole)
{
    FILE *out = report->out;
    const struct location *location = &report->profile->locations[party->location];
    fprintf(out, "  %-9s %8.2f s %5.1f%%", title, party->seconds,
            view_percent(party->seconds, whole));
    view_put_name(report, "  ", party->function);
    if (location->file && location->line)
        view_put_place(report, location);
    fputs(view_style(report, STYLE_FAINT), out);
    for (size_t i = 0; i < LOCK_PARTY_CALLERS && party->callers[i] != FUNCTION_ROOT; i++)
        view_put_name(report, i ? " < " : ", from ", party->callers[i]);
    fprintf(out, "%s\n", view_style(report, STYLE_PLAIN));
}

static void put_rest(const struct report *report, const char *title, double seconds, double whole,
                     const char *what)
{
    fprintf(report->out, "  %-9s %8.2f s %5.1f%%  (%s)\n", title, seconds,
            view_percent(seconds, whole), what);
}

static void put_parties(const struct report *report, const char *title,
                        const struct lock_party *parties, size_t count, double whole)
{
    size_t shown = count > MOST_PARTIES + 1 ? MOST_PARTIES : count;
    double rest = 0;
    for (size_t i = 0; i < count; i++) {
        if (i < shown)
            put_party(report, i ? "" : title, &parties[i], whole);
        else
            rest += parties[i].seconds;
    }
    if (shown < count) {
        char *what = xformat("%zu more functions", count - shown);
        put_rest(report, "", rest, whole, what);
        free(what);
    }
}

static const char *why_unknown(const struct contended_lock *lock)
{
    if (lock->kind == LOCK_RWLOCK)
        return "unknown: readers, or a writer that no sample caught";
    if (lock->kind != LOCK_MUTEX)
        return "unknown: it records no owner";
    return "unknown: no sample caught the holder";
}

static void put_lock(const struct report *report, const struct contended_lock *lock)
{
    FILE *out = report->out;
    double seconds = cost_seconds(lock->waited);
    char *name = view_shorten(report, lock->name);
    fprintf(out, "\n%s", view_style(report, STYLE_HEADING));
    text_put(out, name);
    free(name);
    fprintf(out, ": %.2f s of waiting%s (%s", seconds, view_style(report, STYLE_PLAIN),
            lock_kind_name(lock->kind));
    if (!lock->address)
        fputs(", several", out);
    else if (!lock->is_variable || lock->kind == LOCK_FUTEX)
        fprintf(out, " at 0x%" PRIx64, lock->address);
    fputs(")\n", out);
    put_parties(report, "held by", lock->holders, lock->holder_count, seconds);
    if (lock->kind != LOCK_FUTEX && (!lock->holder_count || lock->unknown_seconds >= least_seconds))
        put_rest(report, lock->holder_count ? "" : "held by", lock->unknown_seconds, seconds,
                 why_unknown(lock));
    if (lock_holder_error(lock) >= notable_error)
        fprintf(out, "%32s(within %.0f points, from %.0f sample%s of the holders)\n", "",
                100 * lock_holder_error(lock), lock->holder_samples,
                lock->holder_samples >= 0.5 && lock->holder_samples < 1.5 ? "" : "s");
    put_parties(report, "waiting", lock->waiters, lock->waiter_count, seconds);
}

/* Whether --top and --threshold leave room for LOCK, with SHOWN before it.  */
static bool has_room(const struct report *report, const struct contended_lock *lock, size_t shown)
{
    const struct options *options = report->options;
    if (options_choose_rows(options))
        return options_have_room(options, shown, cost_seconds(lock->waited),
                                 cost_seconds(report->profile->whole.cost));
    return options->format != FORMAT_TEXT || shown < USUAL_LOCKS;
}

/* The locks, or else the other futexes.  */
static void put_section(const struct report *report, const struct locks *locks, bool futexes)
{
    size_t count = 0, shown = 0;
    double all = 0, rest = 0;
    for (size_t i = 0; i < locks->count; i++) {
        if ((locks->items[i].kind == LOCK_FUTEX) == futexes) {
            count++;
            all += cost_seconds(locks->items[i].waited);
        }
    }
    if (!count)
        return;
    fprintf(report->out, "\n%s%s: %.2f s of waiting, %.1f%% of the threads' time%s\n",
            view_style(report, STYLE_HEADING),
            futexes ? "Other futexes, which may be locks or waits for an event" : "Contended locks",
            all, view_percent(all, cost_seconds(report->profile->whole.cost)),
            view_style(report, STYLE_PLAIN));
    for (size_t n = 0; n < locks->count; n++) {
        const struct contended_lock *it = &locks->items[n];
        if ((it->kind == LOCK_FUTEX) != futexes)
            continue;
        if (has_room(report, it, shown)) {
            put_lock(report, it);
            shown++;
        } else {
            rest += cost_seconds(it->waited);
        }
    }
    if (shown < count)
        fprintf(report->out, "\nLeft out: %zu more, with %.2f s; --threshold=0 lists them all.\n",
                count - shown, rest);
}

static void put_text(const struct report *report, const struct locks *locks)
{
    view_header(report);
    bool has_locks = locks->count && locks->items->kind != LOCK_FUTEX;
    if (!has_locks)
        fprintf(report->out, "\nNo thread was seen waiting for %s.\n",
                locks->count ? "a mutex or rwlock" : "a lock");
    put_section(report, locks, false);
    put_section(report, locks, true);
    if (has_locks)
        view_explain(report,
                     "held by  the code that held the lock, and how long others waited meanwhile\n"
                     "waiting  the code that asked for it, and how long that took");
    else
        view_explain(report,
                     "Waits for condition variables, semaphores, barriers and threads are "
                     "not contention.\nSpinning is CPU time, which the flat profile shows.");
}

static void put_json_parties(const struct report *report, const char *key,
                             const struct lock_party *parties, size_t count)
{
    FILE *out = report->out;
    const struct profile *profile = report->profile;
    fprintf(out, ",\n   \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        const struct location *location = &profile->locations[parties[i].location];
        fputs(i ? ",\n    {\"function\": " : "\n    {\"function\": ", out);
        text_put_json(out, profile->functions[parties[i].function].name);
        fprintf(out, ", \"seconds\": %.12g", parties[i].seconds);
        if (location->file) {
            fputs(", \"file\": ", out);
            text_put_json(out, location->file);
            fprintf(out, ", \"line\": %" PRIu32, location->line);
        }
        putc('}', out);
    }
    putc(']', out);
}

static void put_json(const struct report *report, const struct locks *locks)
{
    FILE *out = report->out;
    table_writer_open_json(report, &report->profile->notes);
    fputs("\"locks\": [", out);
    size_t shown = 0;
    for (size_t n = 0; n < locks->count; n++) {
        const struct contended_lock *it = &locks->items[n];
        if (!has_room(report, it, shown))
            continue;
        fputs(shown++ ? ",\n  {\"name\": " : "\n  {\"name\": ", out);
        text_put_json(out, it->name);
        fprintf(out, ", \"kind\": \"%s\"", lock_kind_name(it->kind));
        if (it->address)
            fprintf(out, ", \"address\": \"0x%" PRIx64 "\"", it->address);
        fprintf(out,
                ", \"waiting_seconds\": %.12g, \"blocked_seconds\": %.12g, "
                "\"unknown_holder_seconds\": %.12g, \"holder_samples\": %.0f, "
                "\"holder_error_seconds\": %.12g",
                cost_seconds(it->waited), it->waited.waiting, it->unknown_seconds,
                it->holder_samples, lock_holder_error(it) * cost_seconds(it->waited));
        put_json_parties(report, "waiters", it->waiters, it->waiter_count);
        put_json_parties(report, "holders", it->holders, it->holder_count);
        putc('}', out);
    }
    fputs("]}\n", out);
}

static void put_row(struct table_writer *writer, const struct report *report,
                    const struct contended_lock *lock, const char *role, struct lock_party party)
{
    const struct location *location = &report->profile->locations[party.location];
    table_writer_text(writer, lock->name);
    table_writer_text(writer, lock_kind_name(lock->kind));
    table_writer_text(writer, role);
    table_writer_text(writer,
                      party.function ? report->profile->functions[party.function].name : "");
    table_writer_text(writer, location->file ? location->file : "");
    table_writer_count(writer, location->line);
    table_writer_seconds(writer, party.seconds);
}

static void put_csv(const struct report *report, const struct locks *locks)
{
    static const char *const columns[] = {"lock", "kind", "role",   "function",
                                          "file", "line", "seconds"};
    struct table_writer writer = table_writer_begin(report, columns, COUNT_OF(columns));
    size_t shown = 0;
    for (size_t n = 0; n < locks->count; n++) {
        const struct contended_lock *it = &locks->items[n];
        if (!has_room(report, it, shown))
            continue;
        shown++;
        for (size_t i = 0; i < it->waiter_count; i++)
            put_row(&writer, report, it, "waiter", it->waiters[i]);
        for (size_t i = 0; i < it->holder_count; i++)
            put_row(&writer, report, it, "holder", it->holders[i]);
        if (it->unknown_seconds > 0)
            put_row(&writer, report, it, "holder",
                    (struct lock_party){.seconds = it->unknown_seconds});
    }
    table_writer_end(&writer);
}

int view_locks(const struct report *report)
{
    const struct profile *profile = report->profile;
    if (!profile->sees_locks) {
        diag("%s: %s; run the program with MCOUNTMT_CLOCK=wall, or type: " PROGRAM_NAME
             " --locks --run -- PROGRAM",
             profile->path,
             profile->clock == COMPANION_CLOCK_WALL
                 ? "written by a release that did not record locks"
                 : "holds CPU time only, and a thread that waits for a lock uses none");
        return EXIT_FAILURE;
    }
    struct locks locks;
    locks_init(&locks, profile, &profile->whole);
    if (report->options->format == FORMAT_JSON)
        put_json(report, &locks);
    else if (report->options->format == FORMAT_CSV)
        put_csv(report, &locks);
    else
        put_text(report, &locks);
    locks_fini(&locks);
    return EXIT_SUCCESS;
}
