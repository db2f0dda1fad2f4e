#include "reporter/analysis/loss_times.h"

#include <stdlib.h>

/* What a charge got in one slice.  */
struct loss_piece {
    uint32_t slice;
    uint32_t earlier; /* the number of the charge's piece before it, or 0 */
    double seconds;
};

struct loss_share {
    uint32_t charge, location;
    enum scaling_kind kind;
    double seconds;
};

static double *new_series(const struct loss_times *times)
{
    return xcalloc(times->slices.count, sizeof(double));
}

void loss_times_init(struct loss_times *times, struct slices slices)
{
    *times = (struct loss_times){.slices = slices};
    times->elapsed = new_series(times);
    times->working = new_series(times);
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++)
        times->kinds[kind] = new_series(times);
}

void loss_times_fini(struct loss_times *times)
{
    free(times->elapsed);
    free(times->working);
    for (enum scaling_kind kind = 0; kind < SCALING_KINDS; kind++)
        free(times->kinds[kind]);
    for (size_t i = 0; i < times->line_count; i++)
        free(times->lines[i].by_slice);
    free(times->lines);
    free(times->pieces);
    free(times->shares);
    map_fini(&times->piece_index);
    map_fini(&times->latest_pieces);
    map_fini(&times->line_index);
}

/* Share the SECONDS of a SLICE of the analysis's OWN among the slices of TIMES.  */
static void recut(const struct loss_times *times, const struct slices *own, size_t slice,
                  double seconds, slice_taker *take, void *data)
{
    if (seconds > 0)
        slices_spread(&times->slices, slices_start(own, slice), slices_start(own, slice + 1),
                      seconds, take, data);
}

static void add_to_series(void *series, size_t slice, const struct timeline_entry *entry,
                          struct cost cost)
{
    (void)entry;
    ((double *)series)[slice] += cost.running;
}

void loss_times_add_work(struct loss_times *times, const struct slices *own, size_t slice,
                         double elapsed_seconds, double working_seconds)
{
    if (!times)
        return;
    recut(times, own, slice, elapsed_seconds, add_to_series, times->elapsed);
    recut(times, own, slice, working_seconds, add_to_series, times->working);
}

struct charging {
    struct loss_times *times;
    size_t charge;
};

static void add_to_piece(void *data, size_t slice, const struct timeline_entry *entry,
                         struct cost cost)
{
    (void)entry;
    const struct charging *charging = data;
    struct loss_times *times = charging->times;
    uint32_t *number = map_at(&times->piece_index, charging->charge, slice + 1);
    if (!*number) {
        uint32_t *latest = map_at(&times->latest_pieces, charging->charge, 0);
        *APPEND(times->pieces, times->piece_count) =
            (struct loss_piece){(uint32_t)slice, .earlier = *latest};
        *number = *latest = (uint32_t)times->piece_count;
    }
    times->pieces[*number - 1].seconds += cost.running;
}

void loss_times_add_piece(struct loss_times *times, const struct slices *own, size_t slice,
                          size_t charge, double seconds)
{
    if (times)
        recut(times, own, slice, seconds, add_to_piece, &(struct charging){times, charge});
}

void loss_times_blame(struct loss_times *times, size_t charge, enum scaling_kind kind,
                      uint32_t location, double seconds)
{
    if (!times || seconds <= 0)
        return;
    *APPEND(times->shares, times->share_count) =
        (struct loss_share){(uint32_t)charge, location, kind, seconds};
    uint32_t *number = map_at(&times->line_index, kind, location);
    if (!*number) {
        *APPEND(times->lines, times->line_count) = (struct line_loss){kind, .location = location};
        *number = (uint32_t)times->line_count;
    }
    times->lines[*number - 1].seconds += seconds;
}

static void spread(const struct loss_times *times, const struct loss_share *share, double *series)
{
    uint32_t latest = map_get(&times->latest_pieces, share->charge, 0);
    double all = 0;
    for (uint32_t at = latest; at; at = times->pieces[at - 1].earlier)
        all += times->pieces[at - 1].seconds;
    for (uint32_t at = latest; at && all > 0; at = times->pieces[at - 1].earlier)
        series[times->pieces[at - 1].slice] += share->seconds * times->pieces[at - 1].seconds / all;
}

static int by_seconds(const void *left, const void *right)
{
    const struct line_loss *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(map_pair(a->kind, a->location), map_pair(b->kind, b->location));
}

void loss_times_settle(struct loss_times *times, size_t most)
{
    array_sort(times->lines, times->line_count, sizeof *times->lines, by_seconds);
    times->line_count = times->line_count < most ? times->line_count : most;
    map_fini(&times->line_index);
    for (uint32_t i = 0; i < times->line_count; i++) {
        struct line_loss *line = &times->lines[i];
        line->by_slice = new_series(times);
        *map_at(&times->line_index, line->kind, line->location) = i + 1;
    }
    for (size_t i = 0; i < times->share_count; i++) {
        const struct loss_share *share = &times->shares[i];
        uint32_t number = map_get(&times->line_index, share->kind, share->location);
        spread(times, share, times->kinds[share->kind]);
        if (number)
            spread(times, share, times->lines[number - 1].by_slice);
    }
}
