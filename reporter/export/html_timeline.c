/* The page's timeline.  Each thread's time is cut into slices, and each slice into cells, one for
   each stack and state.  The page draws its lanes from these and adds them up for a stretch.

   However long the run and however many its threads, the size is bounded: slices widen with the
   number of threads, and where there are still too many cells, a slice keeps a fair draw of its
   stacks.  The time that it has in each state stays exact.  */
#include "reporter/export/html.h"

#include "reporter/analysis/slices.h"
#include "reporter/model/record.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SLICES = 800, /* about one for each pixel */
    LEAST_SLICES = 8,
    SLICES_OF_ALL_TRACKS = 150000,
    MOST_CELLS = 300000,
    MOST_FRAMES = 150000
};

/* As in html/stretch.js.  */
enum state {
    WORKING,
    WAITING,
    READY,
    IDLE,
    APART,
    FIRST_LOCK
};

struct cell {
    uint32_t track, slice, state;
    uint32_t frame; /* a node of the chart's tree */
    double seconds;
};

struct chart {
    const struct profile *profile;
    const struct locks *locks;
    const struct part *tracks;
    size_t track_count;
    struct slices slices;
    struct record merged; /* the stacks of all tracks */
    struct tree tree;     /* node N is frame N of MERGED */
    struct activity *activities;
    struct cell *cells; /* by track, slice, state and frame */
    size_t cell_count;
    bool *kept;        /* by node: it is on the stack of some cell */
    uint32_t *numbers; /* by node: its place among those */
    bool is_thinned;
};

/* Slices of a round number of milliseconds, so that a stretch can be typed as it is shown.  */
struct slices html_slices(const struct profile *profile)
{
    size_t track_count;
    timeline_parts(profile, &track_count);
    if (!profile->has_timeline || !track_count || cost_seconds(profile->whole.cost) <= 0 ||
        profile->whole.timeline.end - profile->whole.timeline.start < 1e-3)
        return (struct slices){0};
    size_t most = LEAST_SLICES + SLICES_OF_ALL_TRACKS / track_count;
    struct slices slices = slices_of(profile, most < MOST_SLICES ? most : MOST_SLICES);
    double seconds = slices.width * (double)slices.count;
    uint64_t milliseconds = 1;
    for (uint64_t step = 1; (double)milliseconds < 1e3 * slices.width && step >> 50 == 0;) {
        milliseconds += step;
        step *= milliseconds == 10 * step ? 10 : 1;
    }
    slices.width = (double)milliseconds / 1e3;
    slices.count = (size_t)(seconds / slices.width) + 1;
    return slices;
}

/* The whole's frames go in first, and so keep their numbers.  */
static void grow_tree(struct chart *chart)
{
    record_merge(&chart->merged, &chart->profile->whole.record);
    record_merge(&chart->merged, &chart->profile->idle.record);
    for (size_t i = 0; i < chart->track_count; i++)
        free(record_add_frames(&chart->merged, &chart->tracks[i].record));
    size_t count = chart->merged.frame_count + 1;
    struct node *nodes = xcalloc(count, sizeof *nodes);
    for (size_t i = count - 1; i > 0; i--) {
        const struct record_frame *frame = &chart->merged.frames[i - 1];
        nodes[i].parent = frame->parent;
        nodes[i].location = frame->location;
        nodes[i].function = chart->profile->locations[frame->location].function;
        nodes[i].self = frame->self;
        cost_add(&nodes[i].total, frame->self);
        cost_add(&nodes[frame->parent].total, nodes[i].total);
    }
    chart->tree = (struct tree){nodes, count};
    chart->activities = wait_kinds_classify(chart->profile, &chart->tree);
}

struct cutting {
    struct chart *chart;
    uint32_t track;
    const uint32_t *frames; /* the chart's number for each of the track's */
    struct map index;       /* of this track's cells */
};

static void add_cell(struct cutting *cutting, struct cell cell)
{
    struct chart *chart = cutting->chart;
    if (cell.seconds <= 0)
        return;
    uint32_t *number = map_at(&cutting->index, map_pair(cell.slice, cell.state), cell.frame);
    if (*number) {
        chart->cells[*number - 1].seconds += cell.seconds;
    } else {
        *APPEND(chart->cells, chart->cell_count) = cell;
        *number = (uint32_t)chart->cell_count;
    }
}

/* Whether a wait of TRACK in FRAME is one of those that the whole leaves out as idle.  */
static bool is_apart(const struct chart *chart, uint32_t track, uint32_t frame)
{
    const struct record *idle = &chart->profile->idle.record;
    return chart->tracks[track].is_idle && frame <= idle->frame_count &&
           idle->frames[frame - 1].self.waiting > 0;
}

static void take_piece(void *data, size_t slice, const struct timeline_entry *entry,
                       struct cost cost)
{
    struct cutting *cutting = data;
    const struct chart *chart = cutting->chart;
    uint32_t track = cutting->track, at = (uint32_t)slice, frame = cutting->frames[entry->frame];
    if (!frame)
        return;
    const struct contended_lock *lock = locks_find(chart->locks, entry->lock);
    if (cost.running <= 0 && (!lock || lock->kind == LOCK_FUTEX) && is_apart(chart, track, frame)) {
        add_cell(cutting, (struct cell){track, at, APART, frame, cost_seconds(cost)});
        return;
    }
    if (lock) {
        uint32_t state = FIRST_LOCK + (uint32_t)(lock - chart->locks->items);
        add_cell(cutting, (struct cell){track, at, state, frame, cost_seconds(cost)});
        return;
    }
    bool spins = chart->activities[frame].spins;
    bool is_idle = chart->tracks[track].is_idle || chart->activities[frame].is_service;
    add_cell(cutting, (struct cell){track, at, spins ? WAITING : WORKING, frame, cost.running});
    add_cell(cutting, (struct cell){track, at, is_idle ? IDLE : WAITING, frame, cost.waiting});
    add_cell(cutting, (struct cell){track, at, spins ? WAITING : READY, frame, cost.ready});
}

static int by_place(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    int order = COMPARE(map_pair(a->slice, a->state), map_pair(b->slice, b->state));
    return order ? order : COMPARE(a->frame, b->frame);
}

static void cut_tracks(struct chart *chart)
{
    for (uint32_t track = 0; track < chart->track_count; track++) {
        size_t first = chart->cell_count;
        uint32_t *frames = record_add_frames(&chart->merged, &chart->tracks[track].record);
        struct cutting cutting = {.chart = chart, .track = track, .frames = frames};
        slices_cut(&chart->slices, &chart->tracks[track].timeline, take_piece, &cutting);
        if (chart->cell_count > first)
            array_sort(chart->cells + first, chart->cell_count - first, sizeof(struct cell),
                       by_place);
        map_fini(&cutting.index);
        free(frames);
    }
}

static bool are_one_group(const struct cell *a, const struct cell *b)
{
    return a->track == b->track && a->slice == b->slice &&
           (a->state == b->state || (a->state >= FIRST_LOCK && b->state >= FIRST_LOCK));
}

/* Systematic sampling: lay the COUNT CELLS end to end, and give an equal share of their time to
   those that DRAWS evenly spaced points fall on.  OFFSET, from 0 to 1, places the first.  Returns
   how many were put in OUT, which may be CELLS or lie before it.  */
static size_t draw_cells(struct cell *out, const struct cell *cells, size_t count, size_t draws,
                         double offset)
{
    double seconds = 0, passed = 0;
    for (size_t i = 0; i < count; i++)
        seconds += cells[i].seconds;
    double share = seconds / (double)draws;
    size_t drawn = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t before = drawn;
        passed += cells[i].seconds;
        while (drawn < draws && (i + 1 == count || ((double)drawn + offset) * share < passed))
            drawn++;
        if (drawn > before) {
            out[kept] = cells[i];
            out[kept++].seconds = share * (double)(drawn - before);
        }
    }
    return kept;
}

/* Leave at most DRAWS cells for each track, slice and state.  */
static void thin_cells(struct chart *chart, size_t draws)
{
    struct cell *cells = chart->cells;
    unsigned short seed[3] = {(unsigned short)draws, 1, 1};
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < chart->cell_count; first = end) {
        while (end < chart->cell_count && are_one_group(&cells[first], &cells[end]))
            end++;
        if (end - first > draws) {
            kept += draw_cells(cells + kept, cells + first, end - first, draws, erand48(seed));
            chart->is_thinned = true;
        } else {
            memmove(cells + kept, cells + first, (end - first) * sizeof *cells);
            kept += end - first;
        }
    }
    chart->cell_count = kept;
}

/* Returns how many frames the cells need.  */
static size_t number_frames(struct chart *chart)
{
    memset(chart->kept, 0, chart->tree.count * sizeof *chart->kept);
    chart->kept[0] = true;
    for (size_t i = 0; i < chart->cell_count; i++)
        for (uint32_t node = chart->cells[i].frame; !chart->kept[node];
             node = chart->tree.nodes[node].parent)
            chart->kept[node] = true;
    uint32_t count = 0;
    for (size_t i = 0; i < chart->tree.count; i++)
        chart->numbers[i] = chart->kept[i] ? count++ : 0;
    return count;
}

static void put_tracks(struct page *page, const struct chart *chart)
{
    const struct cell *cell = chart->cells;
    size_t left = chart->cell_count;
    html_open(page, "tracks", '[');
    for (size_t i = 0; i < chart->track_count; i++) {
        html_open(page, NULL, '{');
        html_member(page, "thread", i);
        html_member(page, "process", chart->tracks[i].process);
        html_member(page, "program", chart->tracks[i].program);
        html_open(page, "cells", '[');
        /* Rounding the running sum keeps errors from adding up.  */
        struct cost sum = {0};
        for (; left && cell->track == i; cell++, left--) {
            uint64_t before = cost_microseconds(sum);
            sum.running += cell->seconds;
            html_number(page, cell->slice);
            html_number(page, chart->numbers[cell->frame]);
            html_number(page, cell->state);
            html_number(page, cost_microseconds(sum) - before);
        }
        html_close(page, ']');
        html_close(page, '}');
    }
    html_close(page, ']');
}

static void put_frames(struct page *page, const struct chart *chart)
{
    const struct tree *tree = &chart->tree;
    uint32_t *owns = xcalloc(tree->count, sizeof *owns);
    html_open(page, "frames", '[');
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        owns[i] = page->own[node->location] ? i : owns[node->parent];
        const struct activity *activity = &chart->activities[i];
        if (!chart->kept[i])
            continue;
        html_number(page, chart->numbers[node->parent]);
        html_place(page, page->profile->locations[node->location]);
        html_number(page, chart->numbers[owns[i]]);
        html_number(page, chart->numbers[activity->user != FUNCTION_ROOT ? activity->blamed : 0]);
        html_function(page, activity->call);
    }
    html_close(page, ']');
    html_colours(page, tree, chart->activities, chart->kept);
    free(owns);
}

static void put_blames(struct page *page, const struct chart *chart)
{
    const struct record *record = &page->profile->whole.record;
    html_open(page, "blames", '[');
    for (size_t i = 0; i < record->lock_count; i++) {
        const struct record_lock *use = &record->locks[i];
        const struct contended_lock *lock = locks_find(chart->locks, use->lock);
        if (lock && use->blame > 0 && chart->numbers[use->frame]) {
            html_number(page, chart->numbers[use->frame]);
            html_number(page, (uint64_t)(lock - chart->locks->items));
            html_seconds(page, use->blame);
        }
    }
    html_close(page, ']');
}

static void put_chart(struct page *page, const struct chart *chart)
{
    html_open(page, "timeline", '{');
    html_key(page, "start");
    html_seconds(page, chart->slices.start);
    html_key(page, "end");
    html_seconds(page, page->profile->whole.timeline.end);
    html_key(page, "width");
    html_seconds(page, chart->slices.width);
    html_member(page, "thinned", chart->is_thinned);
    put_tracks(page, chart);
    put_frames(page, chart);
    put_blames(page, chart);
    html_close(page, '}');
}

void html_timeline(struct page *page, const struct locks *locks)
{
    const struct profile *profile = page->profile;
    struct chart chart = {.profile = profile, .locks = locks, .slices = html_slices(profile)};
    if (!chart.slices.count)
        return;
    chart.tracks = timeline_parts(profile, &chart.track_count);
    grow_tree(&chart);
    cut_tracks(&chart);
    chart.kept = xcalloc(chart.tree.count, sizeof *chart.kept);
    chart.numbers = xcalloc(chart.tree.count, sizeof *chart.numbers);
    for (size_t draws = 256;
         (number_frames(&chart) > MOST_FRAMES || chart.cell_count > MOST_CELLS) && draws;
         draws /= 2)
        thin_cells(&chart, draws);
    put_chart(page, &chart);
    free(chart.numbers);
    free(chart.kept);
    free(chart.cells);
    free(chart.activities);
    free(chart.tree.nodes);
    record_fini(&chart.merged);
}
