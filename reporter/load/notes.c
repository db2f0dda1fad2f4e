/* What the user should know about a merged profile before trusting its numbers.  */
#include "reporter/load/loader.h"
#include "reporter/load/lock_step.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Fewer cut stacks than one in this many are left to the text report's summary.  */
    NOTABLE_CUT_SHARE = 10,
    /* A virtual machine's stall also leaves a gap between samples, so a little is no news.  */
    NOTABLE_GAP_SHARE = 20,
    NOTABLE_GAP_MS = 100,
    NOTABLE_STRIPPED_SHARE = 10,
    /* Every thread's waits are estimated in its first moments, so a little is no news.  */
    NOTABLE_DOUBT_SHARE = 6,
    NOTABLE_DOUBT_US = 50000
};

static void note_losses(const struct loader *loader)
{
    struct profile *profile = loader->profile;
    for (size_t i = 0; i < LOSS_KINDS; i++)
        if (profile->losses[i] && loss_kinds[i].message)
            profile_note(profile, "%s: %" PRIu64, loss_kinds[i].message, profile->losses[i]);
    if (loader->snapshot_count)
        profile_note(profile, "profiles written while the program was still running: %zu",
                     loader->snapshot_count);
    if (loader->killed_count == 1)
        profile_note(profile, "%s ended by signal %" PRIu32 " (%s)",
                     profile->process_count > 1 ? "one process" : "the program",
                     loader->last_signal, strsignal((int)loader->last_signal));
    else if (loader->killed_count)
        profile_note(profile, "%zu processes ended by a signal, such as %" PRIu32 " (%s)",
                     loader->killed_count, loader->last_signal,
                     strsignal((int)loader->last_signal));
    if (loader->plain_count && loader->plain_count < profile->process_count)
        profile_note(profile,
                     "%zu of %zu profiles have no companion, so callers' shares are estimates and "
                     "only the others have threads",
                     loader->plain_count, profile->process_count);
}

/* Self seconds in each object's code that has no symbol; to be freed.  */
static double *unnamed_seconds(const struct profile *profile)
{
    const struct record *record = &profile->whole.record;
    double *seconds = xcalloc(profile->object_count, sizeof *seconds);
    for (size_t i = 0; i < record->frame_count; i++) {
        const struct record_frame *frame = &record->frames[i];
        const struct function *it =
            &profile->functions[profile->locations[frame->location].function];
        if (it->is_unnamed)
            seconds[it->object] += cost_seconds(frame->self);
    }
    return seconds;
}

/* A job runs many of the system's stripped programs, so only those that cost much are told of.  */
static void note_programs(const struct loader *loader)
{
    struct profile *profile = loader->profile;
    double *seconds = unnamed_seconds(profile);
    size_t lacking = 0, costliest = 0;
    for (size_t i = 0; i < profile->object_count; i++) {
        const struct object *object = &profile->objects[i];
        const struct module *module = loader->modules.items[i];
        if (!object->is_program || !module->opened)
            continue;
        if (module->lack && (!lacking++ || seconds[i] > seconds[costliest]))
            costliest = i;
        if (!module->lack && module->symtab.source != SYMTAB_FULL &&
            (profile->program_count == 1 ||
             seconds[i] > cost_seconds(profile->whole.cost) / NOTABLE_STRIPPED_SHARE))
            profile_note(profile,
                         "%s: no symbols, as it was stripped, so its code is shown as <%s>; name "
                         "the unstripped build",
                         object->path, object->name);
    }
    if (lacking)
        profile_note(profile,
                     "%s, so its functions are shown as one, <%s>; programs that are gone or have "
                     "changed since they ran: %zu",
                     loader->modules.items[costliest]->lack, profile->objects[costliest].name,
                     lacking);
    free(seconds);
}

/* Nearly every program uses stripped libraries, so this is a line of the report and no warning.  */
static void hint_at_symbols(const struct loader *loader)
{
    struct profile *profile = loader->profile;
    double *seconds = unnamed_seconds(profile), whole = cost_seconds(profile->whole.cost);
    size_t most = OBJECT_NONE;
    seconds[most] = whole / NOTABLE_STRIPPED_SHARE;
    for (size_t i = OBJECT_EXECUTABLE; i < profile->object_count; i++)
        if (seconds[i] > seconds[most] && !profile->objects[i].is_program &&
            *profile->objects[i].path == '/' &&
            loader->modules.items[i]->symtab.source == SYMTAB_DYNAMIC)
            most = i;
    if (most != OBJECT_NONE) {
        const struct object *object = &profile->objects[most];
        char *path = build_search_debug_path(object);
        char *hint =
            xformat("%s is stripped; install its debug symbols%s%s", object->name,
                    path ? ", as " : " beside it, or run an unstripped build", path ? path : "");
        profile->symbol_hint = string_set_take(&profile->strings, hint);
        free(path);
    }
    free(seconds);
}

static void note_job(const struct loader *loader)
{
    struct profile *profile = loader->profile;
    const struct part *processes = profile->processes;
    uint32_t ranks = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        ranks += processes[i].rank >= 0 && (i == 0 || processes[i].rank != processes[i - 1].rank);
    if (loader->least_job_size != loader->greatest_job_size)
        profile_note(profile,
                     "these profiles are from jobs of %" PRIu32 " and of %" PRIu32 " ranks; remove "
                     "any that an earlier job left",
                     loader->least_job_size, loader->greatest_job_size);
    else if (ranks > 1 && ranks < loader->greatest_job_size)
        profile_note(profile, "only %" PRIu32 " of the job's %" PRIu32 " ranks are in this report",
                     ranks, loader->greatest_job_size);
}

/* Only release 1.0 gave a gap to the sample after it.  */
static void note_gaps(struct profile *profile)
{
    double seconds = (double)profile->losses[LOSS_GAP_MS] / 1000;
    if (profile->losses[LOSS_GAP_MS] >= NOTABLE_GAP_MS &&
        seconds > profile->whole.cost.running / NOTABLE_GAP_SHARE)
        profile_note(profile,
                     "%.2f s passed in long gaps between samples, and may be given to the wrong "
                     "functions; run the program again with this release's runtime",
                     seconds);
}

/* The seconds of LOSS if they are enough to falsify the locks' figures, or else 0.  */
static double doubt_of_locks(const struct profile *profile, enum companion_loss loss)
{
    const struct record *record = &profile->whole.record;
    double seconds = (double)profile->losses[loss] / 1e6, waited = 0;
    for (size_t i = 0; i < record->lock_count; i++)
        waited += cost_seconds(record->locks[i].waited);
    bool is_notable =
        profile->losses[loss] >= NOTABLE_DOUBT_US && seconds > waited / NOTABLE_DOUBT_SHARE;
    return waited > 0 && is_notable ? seconds : 0;
}

static void note_locks(struct profile *profile)
{
    if (!profile->options->locks)
        return;
    /* The time to be woken is part of a wait for a lock, and that after a preemption is not.  */
    double seconds = doubt_of_locks(profile, LOSS_UNLOGGED_US);
    if (seconds > 0)
        profile_note(profile,
                     "waiting times may be off: threads without a log of context switches stood in "
                     "line for a CPU for %.2f s, whose cause is estimated; run with CPUs to spare, "
                     "or see SAMPLES in mcountmt(7)",
                     seconds);
    seconds = doubt_of_locks(profile, LOSS_UNMET_US);
    if (seconds > 0)
        profile_note(profile,
                     "waiting times may be off by about %.2f s: that went on waits too short to "
                     "observe, in threads that wait in several places",
                     seconds);
}

/* Whether THREAD's running time misses its CPU clock by over a tenth plus half a period.  */
static bool is_far_from_clock(const struct profile *profile, const struct part *thread)
{
    double error = part_measured(thread).running - thread->cpu_seconds;
    double notable = thread->cpu_seconds / 10 + profile->period_seconds / 2;
    return error > notable || error < -notable;
}

/* Sharing time among short threads (see weigh.h) keeps the functions' times right, so it matters
   only to a report that shows threads one by one.  */
static void note_short_threads(struct profile *profile)
{
    /* --imbalance compares processes, not threads, if its one file turns out to hold several.  */
    if (profile->options->imbalance && !profile->options->per_thread && profile->process_count > 1)
        return;
    for (size_t i = 0; i < profile->thread_count; i++) {
        if (is_far_from_clock(profile, &profile->threads[i])) {
            profile_note(
                profile,
                "short threads share their running time by samples, so some are far from "
                "their own CPU clocks; give each thread more work, or raise MCOUNTMT_RATE");
            return;
        }
    }
}

void loader_add_notes(const struct loader *loader)
{
    struct profile *profile = loader->profile;
    lock_step_note(loader);
    note_losses(loader);
    note_programs(loader);
    hint_at_symbols(loader);
    note_job(loader);
    note_gaps(profile);
    note_locks(profile);
    note_short_threads(profile);
    uint64_t samples = part_measured(&profile->whole).samples;
    if (profile->cut_samples > 1 + samples / NOTABLE_CUT_SHARE)
        profile_note(profile,
                     "%" PRIu64 " of %" PRIu64 " stacks are not whole, so the total times of outer "
                     "functions are too low",
                     profile->cut_samples, samples);
}
