#include "reporter/load/load_timeline.h"

#include "gmonfmt/companion/timeline.h"
#include "reporter/load/idle.h"
#include "reporter/load/load_locks.h"
#include "reporter/model/timeline.h"
#include "reporter/util/arithmetic.h"

#include <stdlib.h>

enum {
    /* A gap between samples is the thread's pace, and no pause, up to this many times the next gap
       and this many periods.  */
    PAUSE_RATIO = 4,
    PAUSE_PERIODS = 64
};

#define SHORTEST_SECONDS 1e-6

/* An entry of the file, on the axis and weighed.  */
struct piece {
    double start, end;
    double ns;
    uint64_t samples;
    size_t node;  /* an index */
    double reach; /* how far back the model spreads it: START or earlier */
};

static uint64_t whole_ns(double ns)
{
    return ns < 0x1p63 ? (uint64_t)(ns + 0.5) : INT64_MAX;
}

static double on_axis(const struct run *run, uint64_t us)
{
    return run->placement.zero + (double)us / 1e6;
}

static bool is_stretch(const struct run *run)
{
    return run->loader->profile->is_stretch;
}

/* Whether the stretch holds all from START to END, give or take what sums of doubles lose.  */
static bool holds(const struct run *run, double start, double end)
{
    return !is_stretch(run) || (run->placement.from < start + SHORTEST_SECONDS / 2 &&
                                run->placement.to > end - SHORTEST_SECONDS / 2);
}

static bool misses(const struct run *run, double start, double end)
{
    return is_stretch(run) && (run->placement.from >= run->placement.to ||
                               end <= run->placement.from || start >= run->placement.to);
}

static double in_stretch(const struct run *run, double time)
{
    return is_stretch(run) ? clamp(time, run->placement.from, run->placement.to) : time;
}

/* How much of what PROCESS recorded from START to END is in the stretch.  */
static double recorded_share(const struct run *run, const struct part *process, double start,
                             double end)
{
    if (holds(run, start, end))
        return 1;
    double all = timeline_recorded_seconds(process, start, end);
    double part = timeline_recorded_seconds(process, in_stretch(run, start), in_stretch(run, end));
    return all > 0 ? part / all : 0;
}

bool load_timeline_place(struct run *run, const struct companion_process *facts, const char *path)
{
    struct profile *profile = run->loader->profile;
    struct axis *axis = &run->loader->axis;
    const struct companion_timeline *timeline = &facts->timeline;
    if (!timeline->known) {
        axis->lacking = string_set_keep(&profile->strings, path);
        return true;
    }
    run->placement = axis_place(axis, facts, profile->options);
    run->start = on_axis(run, timeline->start_us);
    run->end = on_axis(run, timeline->end_us);
    if (misses(run, run->start, run->end))
        return false;
    if (!is_stretch(run) || run->placement.from < on_axis(run, timeline->thinned_us))
        profile->resolution_seconds =
            greater(profile->resolution_seconds, (double)timeline->grid_us / 1e6);
    return true;
}

bool load_timeline_begin(struct run *run, struct part *process,
                         const struct companion_process *facts, struct parse_error *error)
{
    struct timeline *timeline = &process->timeline;
    if (!timeline_read_entries(&facts->timeline, 1, &run->entries, error))
        return false;
    const struct companion_entry *entries = (const struct companion_entry *)run->entries.data;
    for (size_t i = run->entries.size / sizeof *entries; i-- > 0;)
        *APPEND(timeline->recordings, timeline->recording_count) =
            (struct timeline_recording){on_axis(run, entries[i].start_us),
                                        on_axis(run, entries[i].end_us), seconds_of(entries[i].ns)};
    timeline->start = in_stretch(run, run->start);
    timeline->end = in_stretch(run, run->end);
    process->elapsed_seconds =
        seconds_of(facts->elapsed_ns) * recorded_share(run, process, run->start, run->end);
    return true;
}

uint64_t load_timeline_share(const struct run *run, const struct part *process, uint64_t ns)
{
    if (holds(run, run->start, run->end))
        return ns;
    return whole_ns((double)ns * recorded_share(run, process, run->start, run->end));
}

void load_timeline_end(struct run *run, struct part *process)
{
    if (holds(run, run->start, run->end))
        return;
    process->cpu_seconds = part_measured(process).running;
    process->unreliable_seconds = lesser(process->unreliable_seconds, process->cost.running);
    /* The kernel's split is known only for the whole life.  */
    process->user_seconds = process->system_seconds = 0;

    struct timeline *timeline = &process->timeline;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->recording_count; i++) {
        struct timeline_recording it = timeline->recordings[i];
        double start = in_stretch(run, it.start), end = in_stretch(run, it.end);
        if (start < end)
            timeline->recordings[kept++] = (struct timeline_recording){
                start, end, it.seconds * (end - start) / (it.end - it.start)};
    }
    timeline->recording_count = kept;
}

/* From when to when THREAD lived.  If it does not say, that is as long as its process.  */
static struct timeline life_of(const struct run *run, const struct companion_thread *thread)
{
    const struct companion_timeline *timeline = &thread->timeline;
    if (!timeline->known)
        return (struct timeline){.start = run->start, .end = run->end};
    return (struct timeline){.start = clamp(on_axis(run, timeline->start_us), run->start, run->end),
                             .end = clamp(on_axis(run, timeline->end_us), run->start, run->end)};
}

bool load_timeline_misses(const struct run *run, const struct companion_thread *thread)
{
    struct timeline life = life_of(run, thread);
    return misses(run, life.start, life.end);
}

static void add_piece(struct cut_thread *cut, struct piece piece)
{
    /* A thread is sampled on while its profile is written, a moment beyond its recorded end.  */
    double length = greater(piece.end - piece.start, SHORTEST_SECONDS);
    piece.end = clamp(piece.end, cut->start + SHORTEST_SECONDS, cut->end);
    piece.reach = piece.start = greater(piece.end - length, cut->start);
    *APPEND(cut->pieces, cut->piece_count) = piece;
}

/* Weigh the entries as their nodes were, so that each track's add up to its nodes' weights.  The
   nodes of a track that has no entries are spread over the thread's life.  */
static void weigh_entries(struct cut_thread *cut, const struct run *run)
{
    const struct companion_thread *thread = cut->whole;
    const struct companion_entry *entries = (const struct companion_entry *)run->entries.data;
    double noted[TRACKS] = {0}, due[TRACKS] = {0};
    for (size_t i = run->entries.size / sizeof *entries; i-- > 0;) {
        size_t index = entries[i].node - 1;
        const struct companion_node *node = &thread->nodes[index];
        double scale = node->ns ? (double)cut->node_ns[index] / (double)node->ns : 0;
        struct piece piece = {on_axis(run, entries[i].start_us),
                              on_axis(run, entries[i].end_us),
                              (double)entries[i].ns * scale,
                              entries[i].samples,
                              index,
                              0};
        noted[companion_track_of(node)] += piece.ns;
        add_piece(cut, piece);
    }
    for (size_t i = 0; i < thread->node_count; i++)
        due[companion_track_of(&thread->nodes[i])] += (double)cut->node_ns[i];
    for (size_t i = 0; i < cut->piece_count; i++) {
        enum companion_track track = companion_track_of(&thread->nodes[cut->pieces[i].node]);
        cut->pieces[i].ns *= noted[track] > 0 ? due[track] / noted[track] : 0;
    }
    for (size_t i = 0; i < thread->node_count; i++)
        if (cut->node_ns[i] && !(noted[companion_track_of(&thread->nodes[i])] > 0))
            add_piece(cut, (struct piece){cut->start, cut->end, (double)cut->node_ns[i],
                                          thread->nodes[i].samples, i, 0});
}

/* A thinned PIECE begins with its first sample, which stands for as long a time as its others do.
   That time came after BEFORE.  */
static void begin_earlier(struct piece *piece, double before, double period)
{
    double seconds = piece->ns / 1e9, others = seconds / period - 1;
    double idle = piece->end - piece->start - seconds;
    if (others > 0.5 && idle > 0 && before < piece->start)
        piece->reach = piece->start = greater(before, piece->start - idle / others);
}

/* A sample stands for CPU time that was used at some time since the sample before.  Spread over all
   of that, the samples of threads that take turns do not seem to collide.  But a pause stays empty.
   Samples in the kernel come from another source, at a pace of their own.  */
static void reach_back(struct cut_thread *cut, bool in_kernel, double period)
{
    struct piece *last = NULL;
    double before = cut->start, earlier_gap = 0;
    for (size_t i = 0; i <= cut->piece_count; i++) {
        struct piece *next = i < cut->piece_count ? &cut->pieces[i] : NULL;
        const struct companion_node *node = next ? &cut->whole->nodes[next->node] : NULL;
        if (node && (companion_track_of(node) != TRACK_RUNNING ||
                     ((node->flags & NODE_IN_KERNEL) != 0) != in_kernel))
            continue;
        if (last) {
            begin_earlier(last, before, period);
            double gap = last->end - before, pace = next ? next->end - last->end : earlier_gap;
            double reach = gap <= PAUSE_RATIO * pace ? gap : pace;
            if (reach <= PAUSE_PERIODS * period)
                last->reach = lesser(last->start, last->end - reach);
            earlier_gap = gap;
            before = last->end;
        }
        last = next;
    }
}

/* How many of a piece's SAMPLES fall in its first SHARE.  All threads' thinned pieces are cut at
   the same place, so each is rounded its own way, by a PHASE from 0 to 1.  */
static uint64_t samples_within(uint64_t samples, double share, double phase)
{
    double within = (double)samples * share + phase;
    return within < (double)samples ? (uint64_t)within : samples;
}

static void cut_pieces(struct cut_thread *cut, const struct run *run)
{
    size_t kept = 0;
    for (size_t i = 0; i < cut->piece_count; i++) {
        struct piece piece = cut->pieces[i];
        double start = in_stretch(run, piece.start), end = in_stretch(run, piece.end);
        if (start >= end)
            continue;
        double length = piece.end - piece.start;
        double from = (start - piece.start) / length, to = (end - piece.start) / length;
        double phase = (uint32_t)((cut->whole->tid + i + 1) * UINT32_C(0x9e3779b9)) / 0x1p32;
        piece.samples =
            samples_within(piece.samples, to, phase) - samples_within(piece.samples, from, phase);
        piece.ns *= to - from;
        piece.start = start;
        piece.end = end;
        piece.reach = in_stretch(run, piece.reach);
        cut->pieces[kept++] = piece;
    }
    cut->piece_count = kept;
}

static double running_ns(const struct companion_thread *thread, const uint64_t *node_ns)
{
    double ns = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        ns += companion_track_of(&thread->nodes[i]) == TRACK_RUNNING ? (double)node_ns[i] : 0;
    return ns;
}

/* Leave the nodes only the pieces' samples, and the thread's other times their shares.  TIME_SHARE
   is that of its life.  */
static void reweigh(struct cut_thread *cut, double time_share)
{
    struct companion_thread *thread = &cut->thread;
    double sampled_ns = running_ns(thread, cut->node_ns), unsampled_ns = (double)cut->unsampled_ns;
    thread->nodes = cut->own_nodes = xcalloc(thread->node_count, sizeof *cut->own_nodes);
    cut->node_ns = cut->own_ns = xcalloc(thread->node_count, sizeof *cut->own_ns);
    for (size_t i = 0; i < thread->node_count; i++) {
        cut->own_nodes[i] = cut->whole->nodes[i];
        cut->own_nodes[i].samples = cut->own_nodes[i].ns = 0;
    }
    for (const struct piece *it = cut->pieces; it < cut->pieces + cut->piece_count; it++) {
        cut->own_nodes[it->node].samples += it->samples;
        cut->own_nodes[it->node].ns = cut->own_ns[it->node] += whole_ns(it->ns);
    }
    double kept_ns = running_ns(thread, cut->node_ns);
    double sampled_share = sampled_ns > 0 ? kept_ns / sampled_ns : time_share;
    cut->cpu_share = sampled_ns > 0
                         ? (kept_ns + unsampled_ns * time_share) / (sampled_ns + unsampled_ns)
                         : time_share;
    cut->unsampled_ns = whole_ns(unsampled_ns * time_share);
    thread->handler_ns = whole_ns((double)thread->handler_ns * sampled_share);
    thread->cpu_ns = whole_ns((double)thread->cpu_ns * cut->cpu_share);
    thread->elapsed_ns = whole_ns((double)thread->elapsed_ns * time_share);
}

bool cut_thread_init(struct cut_thread *cut, struct run *run, const struct part *process,
                     const struct companion_thread *thread, const struct weigher *weigher,
                     struct parse_error *error)
{
    struct timeline life = life_of(run, thread);
    *cut = (struct cut_thread){.whole = thread,
                               .thread = *thread,
                               .node_ns = weigher->node_ns,
                               .unsampled_ns = weigher->unsampled_ns,
                               .start = life.start,
                               .end = life.end,
                               .cpu_share = 1};
    bool is_whole = holds(run, cut->start, cut->end);
    if (is_whole && !(run->loader->flags & LOAD_TIMELINE))
        return true;
    if (!timeline_read_entries(&thread->timeline, thread->node_count, &run->entries, error))
        return false;
    weigh_entries(cut, run);
    if (thread->threads == 1) {
        reach_back(cut, false, run->loader->profile->period_seconds);
        reach_back(cut, true, run->loader->profile->period_seconds);
    }
    if (!is_whole) {
        cut_pieces(cut, run);
        reweigh(cut, recorded_share(run, process, cut->start, cut->end));
        cut->start = in_stretch(run, cut->start);
        cut->end = in_stretch(run, cut->end);
    }
    return true;
}

void cut_thread_fini(struct cut_thread *cut)
{
    free(cut->pieces);
    free(cut->own_nodes);
    free(cut->own_ns);
}

static void add_entry(struct timeline *timeline, struct timeline_entry entry)
{
    if (!timeline || !entry.frame || cost_is_zero(entry.cost))
        return;
    entry.start = lesser(entry.start, entry.end - SHORTEST_SECONDS);
    *APPEND(timeline->entries, timeline->entry_count) = entry;
}

static void mark_absent(const struct cut_thread *cut, struct loaded_node *loaded)
{
    const struct companion_thread *thread = &cut->thread;
    for (size_t i = 0; i < thread->node_count; i++)
        loaded[i].is_absent = !thread->nodes[i].samples && !cut->node_ns[i];
    for (size_t i = thread->node_count; i-- > 0;)
        if (thread->nodes[i].parent && !loaded[i].is_absent)
            loaded[thread->nodes[i].parent - 1].is_absent = false;
}

static void add_entries(struct run *run, const struct cut_thread *cut,
                        const struct loaded_node *loaded)
{
    size_t first = run->timeline->entry_count;
    for (size_t i = 0; i < cut->piece_count; i++) {
        const struct piece *piece = &cut->pieces[i];
        const struct loaded_node *node = &loaded[piece->node];
        double node_ns = (double)cut->node_ns[piece->node];
        struct cost cost = cost_between(node->cost, 0, node_ns > 0 ? piece->ns / node_ns : 0);
        cost.samples = piece->samples;
        bool is_on_pipe = cut->thread.nodes[piece->node].flags & NODE_ON_PIPE;
        add_entry(run->timeline,
                  (struct timeline_entry){piece->reach, piece->end, cost, node->frame,
                                          node->lock & INT32_MAX, is_on_pipe});
    }
    struct profile *profile = run->loader->profile;
    struct thinning thinning = run->loader->axis.thinning;
    thin_entries(run->timeline, first, thinning);
    profile->resolution_seconds = greater(profile->resolution_seconds, thinning.cell_seconds);
}

void load_timeline_stacks(struct run *run, struct part *part, struct record *record,
                          const struct cut_thread *cut)
{
    struct loaded_node *loaded = xcalloc(cut->thread.node_count, sizeof *loaded);
    if (cut->own_nodes)
        mark_absent(cut, loaded);
    load_stacks(run, part, record, &cut->thread, cut->node_ns, loaded);
    load_locks(run, record, &cut->thread, cut->whole, loaded);
    idle_judge(run, part, &cut->thread, loaded);
    if (run->timeline)
        add_entries(run, cut, loaded);
    free(loaded);
}

void load_timeline_spread(struct run *run, const struct part *part, uint32_t frame,
                          struct cost cost)
{
    add_entry(run->timeline, (struct timeline_entry){part->timeline.start, part->timeline.end, cost,
                                                     .frame = frame});
}
