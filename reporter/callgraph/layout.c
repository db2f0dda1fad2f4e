#include "reporter/callgraph/tables.h"
#include "reporter/util/alloc.h"
#include "reporter/util/text.h"

struct layout layout_make(const struct options *options, FILE *out)
{
    return (struct layout){.out = out,
                           .brief = options->brief,
                           .traditional = options->traditional,
                           .unused = options->unused,
                           .full_paths = options->print_path,
                           .width = (uint32_t)options->width,
                           .gnu = options->gnu,
                           .started = options->file_info};
}

void table_begin(struct layout *layout)
{
    if (layout->started)
        fputs("\f\n", layout->out);
    layout->started = true;
}

void table_put_granularity(const struct layout *layout, double total)
{
    fprintf(layout->out, "\ngranularity: each sample hit covers %llu byte(s)",
            (unsigned long long)layout->bytes_per_bin);
    if (total <= 0)
        return;
    /* Times also come from CPU clocks, so the total may be less than one sample's worth.  */
    double percent = 100 * layout->units_per_sample / total;
    fprintf(layout->out, " for %.2f%% of %.2f", percent > 100 && !layout->gnu ? 100 : percent,
            total / layout->units_per_second);
}

void table_put_reference(const struct layout *layout, const struct graph_node *node)
{
    fputs(table_label(node), layout->out);
    if (node->cycle)
        fprintf(layout->out, " <cycle %u>", node->cycle);
    if (node->index)
        fprintf(layout->out, node->shown ? " [%u]" : " (%u)", node->index);
    putc('\n', layout->out);
}

bool table_has_entry(const struct layout *layout, const struct graph *graph, uint32_t node)
{
    const struct graph_node *it = &graph->nodes[node];
    /* A cycle inherits its selection from callers, and may have none.  gprof2dot needs its entry
       whenever a member has one.  */
    if (node >= graph->node_count && !layout->gnu) {
        const uint32_t *members = graph_list(&graph->members, it->cycle - 1);
        for (uint32_t i = 0; i < graph_list_size(&graph->members, it->cycle - 1); i++)
            if (table_has_entry(layout, graph, members[i]))
                return true;
        return false;
    }
    bool cited = !layout->gnu &&
                 (graph_list_size(&graph->callers, node) || graph_list_size(&graph->callees, node));
    return it->shown && (layout->unused || cited || it->calls || it->recursive ||
                         it->shown_self != 0 || it->shown_children != 0);
}

char *table_text(const struct layout *layout, const char *text)
{
    return layout->gnu ? xstrdup(text) : text_safe(text);
}

void layout_tables(struct layout *layout, const struct graph *graph, bool flat, bool call_graph)
{
    if (call_graph && layout->traditional)
        table_call_graph(layout, graph);
    if (flat)
        table_flat(layout, graph);
    if (call_graph && !layout->traditional)
        table_call_graph(layout, graph);
    if (call_graph)
        table_index(layout, graph);
}
