#include "reporter/gnu/assign.h"

#include "reporter/util/alloc.h"

#include <stdlib.h>

/* Histograms are laid over the code in units of this many bytes.  */
enum {
    UNIT = 2
};

/* Share SAMPLES among the symbols that overlap the units from LOW to below HIGH.  The last symbol
   gets none.  What -p and -P leave out is gone from the call graph too.  */
static void assign_bin(struct graph *graph, const struct gnu_symbols *symbols, uint64_t low,
                       uint64_t high, double samples, double scale)
{
    graph->total += samples;
    uint32_t rank = gnu_symbols_rank(symbols, low * UNIT);
    for (uint32_t i = rank ? rank - 1 : 0; i + 1 < symbols->count; i++) {
        uint64_t start = symbols->items[i].address / UNIT, end = symbols->items[i].end / UNIT;
        if (start >= high)
            break;
        start = start > low ? start : low;
        end = end < high ? end : high;
        if (start >= end)
            continue;
        double credit = (double)(end - start) * samples / scale;
        if (graph_selects(graph, SYMSPEC_FLAT, &graph->nodes[i]))
            graph->nodes[i].self += credit;
        else
            graph->total -= credit;
    }
}

static void assign_samples(struct graph *graph, const struct gnu_symbols *symbols,
                           const struct records *records)
{
    for (uint32_t i = 0; i < records->histogram_count; i++) {
        const struct summed_histogram *histogram = &records->histograms[i];
        double scale = histogram_scale(&records->histograms[0].shape);
        uint64_t base = histogram->shape.low / UNIT;
        for (size_t j = 0; j < histogram->count; j++) {
            const struct gmon_bin *bin = &histogram->bins[j];
            assign_bin(graph, symbols, base + (uint64_t)(scale * (double)bin->index),
                       base + (uint64_t)(scale * (double)(bin->index + 1)), (double)bin->count,
                       scale);
        }
    }
}

static uint32_t node_at(const struct gnu_symbols *symbols, uint64_t address)
{
    uint32_t rank = gnu_symbols_rank(symbols, address);
    return rank && address < symbols->items[rank - 1].end ? rank - 1 : GRAPH_NONE;
}

/* For each symbol, the one that is credited with calls into it: a mere label's go to the function
   before it.  In a table with no function at all, labels do.  To be freed.  */
static uint32_t *list_callees(const struct gnu_symbols *symbols)
{
    uint32_t *callees = xcalloc(symbols->count, sizeof *callees);
    uint32_t function = GRAPH_NONE;
    for (uint32_t i = 0; i < symbols->count; i++)
        callees[i] = function = symbols->items[i].function ? i : function;
    for (uint32_t i = 0; function == GRAPH_NONE && i < symbols->count; i++)
        callees[i] = i;
    return callees;
}

static void assign_arcs(struct graph *graph, const struct gnu_symbols *symbols,
                        const struct records *records)
{
    uint32_t *callees = list_callees(symbols);
    for (uint32_t i = 0; i < records->arc_count; i++) {
        const struct gmon_arc *arc = &records->arcs[i];
        uint32_t caller = node_at(symbols, arc->from), callee = node_at(symbols, arc->self);
        if (caller != GRAPH_NONE && callee != GRAPH_NONE && callees[callee] != GRAPH_NONE)
            graph_add_arc(graph, (struct graph_arc){.caller = caller,
                                                    .callee = callees[callee],
                                                    .count = arc->count});
    }
    free(callees);
}

void assign_records(struct graph *graph, const struct gnu_symbols *symbols,
                    const struct records *records)
{
    assign_samples(graph, symbols, records);
    assign_arcs(graph, symbols, records);
}
