#include "reporter/analysis/tree.h"

#include "reporter/model/record.h"

#include <stdlib.h>

/* A frame on its way to becoming a node.  */
struct bud {
    struct cost total;
    uint32_t size;      /* in nodes, its own included; 0 if it is left out */
    uint32_t node;      /* once placed */
    uint32_t next_node; /* where its next child goes */
};

struct turn {
    uint32_t parent, frame;
    double seconds;
};

/* Since a parent's number is below its child's, this order places parents first.  */
static int by_turn(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    int order = COMPARE(a->parent, b->parent);
    if (!order)
        order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(a->frame, b->frame);
}

static void place(struct tree *tree, struct bud *buds, const struct record_frame *frame,
                  struct bud *bud)
{
    struct bud *parent = &buds[frame->parent];
    bud->node = parent->next_node;
    bud->next_node = bud->node + 1;
    parent->next_node += bud->size;
    tree->nodes[bud->node] = (struct node){.parent = parent->node,
                                           .depth = tree->nodes[parent->node].depth + 1,
                                           .function = frame->location,
                                           .location = frame->location,
                                           .self = frame->self,
                                           .total = bud->total};
}

void tree_init(struct tree *tree, const struct record *record)
{
    struct bud *buds = xcalloc(record->frame_count + 1, sizeof *buds);
    struct turn *turns = xcalloc(record->frame_count, sizeof *turns);
    size_t count = 0;
    for (uint32_t number = (uint32_t)record->frame_count; number; number--) {
        const struct record_frame *frame = &record->frames[number - 1];
        struct bud *bud = &buds[number];
        cost_add(&bud->total, frame->self);
        if (!bud->size && cost_is_zero(bud->total))
            continue;
        buds[frame->parent].size += ++bud->size;
        cost_add(&buds[frame->parent].total, bud->total);
        turns[count++] = (struct turn){frame->parent, number, cost_seconds(bud->total)};
    }
    array_sort(turns, count, sizeof *turns, by_turn);

    *tree = (struct tree){xcalloc(count + 1, sizeof *tree->nodes), count + 1};
    tree->nodes[0].total = buds[0].total;
    buds[0].next_node = 1;
    for (size_t i = 0; i < count; i++)
        place(tree, buds, &record->frames[turns[i].frame - 1], &buds[turns[i].frame]);
    free(turns);
    free(buds);
}

void tree_fini(struct tree *tree)
{
    free(tree->nodes);
    *tree = (struct tree){0};
}
