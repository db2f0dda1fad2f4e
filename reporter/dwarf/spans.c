#include "reporter/dwarf/spans.h"

bool spans_add(struct spans *spans, struct dwarf_context *context, struct span span)
{
    if (!dwarf_context_spend(context, sizeof span))
        return false;
    if (span.low < span.high)
        *APPEND(spans->items, spans->count) = span;
    return true;
}

static int by_low(const void *a, const void *b)
{
    return COMPARE(((const struct span *)a)->low, ((const struct span *)b)->low);
}

void spans_seal(struct spans *spans, struct dwarf_context *context)
{
    array_sort(spans->items, spans->count, sizeof *spans->items, by_low);
    uint64_t reach = 0;
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].high > reach)
            reach = spans->items[i].high;
        spans->items[i].reach = reach;
    }
    dwarf_context_keep(context, spans->items);
}

static bool beats(const struct span *a, const struct span *b)
{
    return a->depth != b->depth ? a->depth > b->depth : a->item < b->item;
}

const struct span *spans_find(const struct spans *spans, uint64_t address)
{
    size_t begun = 0;
    for (size_t end = spans->count; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        if (spans->items[middle].low <= address)
            begun = middle + 1;
        else
            end = middle;
    }
    const struct span *best = NULL;
    while (begun > 0 && spans->items[begun - 1].reach > address) {
        const struct span *span = &spans->items[--begun];
        if (span->high > address && (!best || beats(span, best)))
            best = span;
    }
    return best;
}
