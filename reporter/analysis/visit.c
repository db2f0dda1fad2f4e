#include "reporter/analysis/visit.h"

#include <stdlib.h>

struct visit visit_start(const struct tree *tree)
{
    return (struct visit){.tree = tree, .path = xcalloc(tree->count, sizeof(uint32_t))};
}

bool visit_next(struct visit *visit)
{
    if (++visit->index >= visit->tree->count) {
        free(visit->path);
        return false;
    }
    visit->node = &visit->tree->nodes[visit->index];
    visit->path[visit->node->depth] = visit->index;
    return true;
}

bool visit_is_outermost(const struct visit *visit, struct map *seen, uint64_t key)
{
    uint32_t *last = map_at(seen, key, 0);
    uint32_t depth = visit->tree->nodes[*last].depth;
    if (*last && depth < visit->node->depth && visit->path[depth] == *last)
        return false;
    *last = visit->index;
    return true;
}
