#include "reporter/callgraph/tables.h"
#include "reporter/util/alloc.h"

#include <stdlib.h>
#include <string.h>

static int by_address(const struct graph *graph, uint32_t left, uint32_t right)
{
    return COMPARE(graph->nodes[left].address, graph->nodes[right].address);
}

/* GNU gprof's order, which is not transitive where only some functions have a file.  */
static int by_source(const struct graph *graph, uint32_t left, uint32_t right)
{
    const struct symspec_subject *a = &graph->nodes[left].symbol, *b = &graph->nodes[right].symbol;
    int order = 0;
    if (a->file && b->file) {
        order = strcmp(a->file, b->file);
        if (!order)
            order = COMPARE(a->line, b->line);
    }
    return order ? order : by_address(graph, left, right);
}

void layout_counts(struct layout *layout, const struct graph *graph)
{
    uint32_t *order = xcalloc(graph->node_count, sizeof *order);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (graph_selects(graph, SYMSPEC_COUNTS, &graph->nodes[i]))
            order[count++] = i;
    graph_sort(graph, order, count, by_source);

    table_begin(layout);
    for (uint32_t i = 0; i < count; i++) {
        const struct graph_node *node = &graph->nodes[order[i]];
        uint64_t calls = node->calls + (layout->gnu ? 0 : node->recursive);
        if (!calls && !layout->unused)
            continue;
        char *file = table_text(layout, node->symbol.file ? node->symbol.file : "<unknown>");
        char *name = table_text(layout, node->symbol.name);
        fprintf(layout->out, "%s:%u: (%s:0x%llx) %llu executions\n", file, node->symbol.line, name,
                (unsigned long long)node->address, (unsigned long long)calls);
        free(file);
        free(name);
    }
    free(order);
}
