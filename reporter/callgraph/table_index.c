#include "reporter/callgraph/tables.h"
#include "reporter/util/alloc.h"
#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 3,
    NUMBER_WIDTH = 5
};

static int by_name(const struct graph *graph, uint32_t left, uint32_t right)
{
    return strcmp(graph->nodes[left].symbol.name, graph->nodes[right].symbol.name);
}

/* The nodes that the index lists, in order; to be freed.  */
static uint32_t *list_nodes(const struct layout *layout, const struct graph *graph, uint32_t *count)
{
    uint32_t *nodes = xcalloc(graph->node_count + graph->cycle_count, sizeof *nodes);
    *count = 0;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (layout->unused || !table_is_idle(&graph->nodes[i]) ||
            (!layout->gnu && table_has_entry(layout, graph, i)))
            nodes[(*count)++] = i;
    graph_sort(graph, nodes, *count, by_name);
    for (uint32_t i = 0; i < graph->cycle_count; i++)
        nodes[(*count)++] = graph->node_count + i;
    return nodes;
}

/* Print NODE at column START if there is room, and return the column reached from COLUMN.  The
   blanks around its number are not counted, as in GNU gprof.  */
static uint64_t put_item(const struct layout *layout, const struct graph *graph, uint32_t number,
                         uint64_t column, uint64_t start)
{
    const struct graph_node *node = &graph->nodes[number];
    bool is_cycle = number >= graph->node_count;
    bool shown = is_cycle && !layout->gnu ? table_has_entry(layout, graph, number) : node->shown;
    char index[sizeof "[4294967295]"], cycle[sizeof "<cycle 4294967295>"];
    snprintf(index, sizeof index, shown ? "[%u]" : "(%u)", node->index);
    snprintf(cycle, sizeof cycle, "<cycle %u>", node->cycle);
    const char *label = is_cycle ? cycle : table_label(node);

    if (layout->traditional) {
        if (layout->gnu)
            fprintf(layout->out, "%6.6s %-19.19s", index, is_cycle ? cycle : node->symbol.name);
        else
            fprintf(layout->out, "%6s %-19s", index, label);
        return column;
    }
    for (column += strlen(index); column < start + NUMBER_WIDTH; column++)
        putc(' ', layout->out);
    fprintf(layout->out, " %s %s", index, label);
    column += strlen(label);
    if (node->local && node->symbol.file) {
        const char *path = node->symbol.file;
        char *file = table_text(layout, layout->full_paths ? path : text_base_name(path));
        fprintf(layout->out, " (%s)", file);
        column += strlen(file) + strlen(" ()");
        free(file);
    }
    return column;
}

void table_index(struct layout *layout, const struct graph *graph)
{
    uint32_t count;
    uint32_t *nodes = list_nodes(layout, graph, &count);
    uint32_t rows = (count + COLUMNS - 1) / COLUMNS;
    uint64_t column_width = layout->width ? (layout->width - 1) / COLUMNS : 0;

    table_begin(layout);
    fputs("Index by function name\n\n", layout->out);
    for (uint32_t row = 0; row < rows; row++) {
        uint64_t column = 0;
        for (uint32_t i = row; i < count; i += rows)
            column = put_item(layout, graph, nodes[i], column, i / rows * column_width);
        putc('\n', layout->out);
    }
    free(nodes);
}
