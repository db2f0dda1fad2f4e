/* Address ranges, which may overlap, each standing for an item.  All zeros is an empty set.  */
#ifndef REPORTER_DWARF_SPANS_H
#define REPORTER_DWARF_SPANS_H

#include "reporter/dwarf/dwarf_context.h"

struct span {
    uint64_t low, high; /* HIGH is past the end */
    uint64_t reach;     /* the greatest HIGH of this span and those before it */
    uint32_t item;
    uint32_t depth;
};

struct spans {
    struct span *items;
    size_t count;
};

/* Add SPAN, unless it is empty.  False if the context does not allow it.  */
bool spans_add(struct spans *spans, struct dwarf_context *context, struct span span);

/* Make the set ready for spans_find, and hand its memory to CONTEXT.  Nothing more may be added. */
void spans_seal(struct spans *spans, struct dwarf_context *context);

/* Of the spans that hold ADDRESS the deepest, and of those the one with the lowest item.  */
const struct span *spans_find(const struct spans *spans, uint64_t address);

#endif
