#include "gmonfmt/companion/fragments_learn.h"

#include "gmonfmt/symbols/fragment.h"

enum {
    /* How many frames outside a region to search for its parent.  The OpenMP library adds a
       few.  */
    MAX_FRAMES_BETWEEN = 32
};

static const struct symbol *symbol_at(const struct symtab *table, uint32_t object, place_t place)
{
    return place_object(place) == object ? symtab_find(table, place_address(place)) : NULL;
}

/* Names that begin with two underscores are the runtime's or the OpenMP library's.  */
static bool may_hold(const struct symbol *symbol)
{
    return symbol && symbol->function && !symbol->plt &&
           !(symbol->name[0] == '_' && symbol->name[1] == '_');
}

static void learn_from_stack(struct symtab *table, uint32_t object,
                             const struct companion_node *nodes, const struct companion_node *node)
{
    const struct symbol *region = symbol_at(table, object, node->place);
    if (!fragment_is_orphan(region))
        return;
    for (int i = 0; node->parent && i < MAX_FRAMES_BETWEEN; i++) {
        node = &nodes[node->parent - 1];
        const struct symbol *outer = symbol_at(table, object, node->place);
        if (may_hold(outer)) {
            fragments_adopt_orphan(table, region, outer);
            return;
        }
    }
}

void fragments_learn(struct symtab *table, uint32_t object, const struct companion_thread *thread)
{
    for (size_t i = 0; table->orphans && i < thread->node_count; i++)
        learn_from_stack(table, object, thread->nodes, &thread->nodes[i]);
    /* A region that no sample hit goes to a function that takes its address and was called.  */
    for (size_t i = 0; table->orphans && i < thread->arc_count; i++) {
        const struct symbol *function = symbol_at(table, object, thread->arcs[i].self);
        if (function)
            fragments_adopt_held_by(table, function);
    }
}
