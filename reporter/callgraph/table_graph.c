/* The call graph.  Programs such as gprof2dot read it, from the column headings to a form feed.  */
#include "reporter/callgraph/tables.h"
#include "reporter/util/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Printed above the column headings, so that programs that parse the table skip it.  */
static const char explanation[] =
    "In each entry the line with an index number is about one function.  Its callers\n"
    "stand above it and its callees below, each with the callee's time on that arc.\n"
    "N/M is N of the callee's M calls; N+R is N calls and R recursive ones.\n"
    "Functions that call one another form a cycle, which has an entry of its own.\n";

static const char measured_note[] = "The time on each arc was measured, from sampled stacks.\n";
static const char estimated_note[] =
    "The time on each arc is an estimate, as if all calls to a function cost the same.\n";

struct table {
    const struct layout *layout;
    const struct graph *graph;
    FILE *out;
    int children_width;
    double total;
    uint32_t *sorted; /* room for any list of arcs or members */
};

static void put_heading(const struct table *table)
{
    const struct layout *layout = table->layout;
    if (!layout->traditional)
        fputs("\t\t\tCall graph\n\n", table->out);
    if (!layout->brief)
        fprintf(table->out, "%s%s", explanation,
                table->graph->measured ? measured_note : estimated_note);
    table_put_granularity(layout, table->graph->shown_total);
    fputs(table->graph->shown_total > 0 ? " seconds\n\n" : " no time propagated\n\n", table->out);
    if (layout->traditional)
        fputs("                                  called/total       parents \n"
              "index  %time    self descendants  called+self    name    \tindex\n"
              "                                  called/total       children\n\n",
              table->out);
    else
        fputs("index % time    self  children    called     name\n", table->out);
}

static void put_times(const struct table *table, double self, double children)
{
    double rate = table->layout->units_per_second;
    fprintf(table->out, " %7.2f %*.2f", self / rate, table->children_width, children / rate);
}

static void put_calls(const struct table *table, const struct graph_node *node)
{
    fprintf(table->out, node->recursive ? " %7llu+%-7llu " : " %7llu         ",
            (unsigned long long)node->calls, (unsigned long long)node->recursive);
}

/* The start of an entry's own line.  */
static void put_totals(const struct table *table, const struct graph_node *node)
{
    char index[sizeof "[4294967295]"];
    snprintf(index, sizeof index, "[%u]", node->index);
    fprintf(table->out, table->layout->gnu ? "%-6.6s %5.1f" : "%-6s %5.1f", index,
            100 * (node->shown_self + node->shown_children) / table->total);
    put_times(table, node->shown_self, node->shown_children);
}

static void put_arc(const struct table *table, const struct graph_arc *arc, uint32_t other)
{
    FILE *out = table->out;
    unsigned long long count = arc->count;
    bool inner = graph_arc_is_inner(table->graph, arc);
    fputs("            ", out);
    if (inner && (arc->caller == arc->callee || arc->self + arc->children == 0))
        fprintf(out, "%*s", 9 + table->children_width, "");
    else
        put_times(table, arc->self, arc->children);
    if (inner)
        fprintf(out, " %7llu             ", count);
    else
        fprintf(out, " %7llu/%-7llu     ", count,
                (unsigned long long)graph_unit(table->graph, arc->callee)->calls);
    table_put_reference(table->layout, &table->graph->nodes[other]);
}

/* Recursion, then the arcs within a cycle, then the rest.  */
static int arc_class(const struct graph *graph, const struct graph_arc *arc)
{
    return (arc->caller != arc->callee) + !graph_arc_is_inner(graph, arc);
}

static int lightest_first(const struct graph *graph, uint32_t left, uint32_t right)
{
    const struct graph_arc *a = &graph->arcs[left], *b = &graph->arcs[right];
    int order = arc_class(graph, a) - arc_class(graph, b);
    if (!order)
        order = COMPARE(a->self + a->children, b->self + b->children);
    return order ? order : COMPARE(a->count, b->count);
}

static int heaviest_first(const struct graph *graph, uint32_t left, uint32_t right)
{
    return -lightest_first(graph, left, right);
}

static int heaviest_member_first(const struct graph *graph, uint32_t left, uint32_t right)
{
    const struct graph_node *a = &graph->nodes[left], *b = &graph->nodes[right];
    int order = COMPARE(b->shown_self + b->shown_children, a->shown_self + a->shown_children);
    return order ? order : COMPARE(b->calls + b->recursive, a->calls + a->recursive);
}

/* Put a sorted copy of one of LISTS into TABLE's SORTED, and return its size.  */
static uint32_t sort_list(const struct table *table, const struct graph_lists *lists, uint32_t list,
                          graph_comparison *compare)
{
    uint32_t count = graph_list_size(lists, list);
    memcpy(table->sorted, graph_list(lists, list), count * sizeof *table->sorted);
    graph_sort(table->graph, table->sorted, count, compare);
    return count;
}

static void put_function(const struct table *table, uint32_t number)
{
    const struct graph *graph = table->graph;
    const struct graph_node *node = &graph->nodes[number];

    uint32_t count = sort_list(table, &graph->callers, number, lightest_first);
    if (!count || node->spontaneous)
        fprintf(table->out, "%*s<spontaneous>\n", 42 + table->children_width, "");
    for (uint32_t i = 0; i < count; i++)
        put_arc(table, &graph->arcs[table->sorted[i]], graph->arcs[table->sorted[i]].caller);

    put_totals(table, node);
    if (node->calls || node->recursive)
        put_calls(table, node);
    else
        fprintf(table->out, "%17s", "");
    table_put_reference(table->layout, node);

    count = sort_list(table, &graph->callees, number, heaviest_first);
    for (uint32_t i = 0; i < count; i++)
        put_arc(table, &graph->arcs[table->sorted[i]], graph->arcs[table->sorted[i]].callee);
}

static void put_cycle(const struct table *table, const struct graph_node *cycle)
{
    const struct graph *graph = table->graph;
    put_totals(table, cycle);
    put_calls(table, cycle);
    fprintf(table->out, "<cycle %u as a whole> [%u]\n", cycle->cycle, cycle->index);

    uint32_t count = sort_list(table, &graph->members, cycle->cycle - 1, heaviest_member_first);
    for (uint32_t i = 0; i < count; i++) {
        const struct graph_node *member = &graph->nodes[table->sorted[i]];
        fputs("            ", table->out);
        put_times(table, member->shown_self, member->shown_children);
        put_calls(table, member);
        fputs("    ", table->out);
        table_put_reference(table->layout, member);
    }
}

void table_call_graph(struct layout *layout, const struct graph *graph)
{
    struct table table = {.layout = layout,
                          .graph = graph,
                          .out = layout->out,
                          .children_width = layout->traditional ? 11 : 7,
                          .total = graph->shown_total > 0 ? graph->shown_total : 1,
                          .sorted = xcalloc(graph->node_count, sizeof *table.sorted)};
    const char *gap = layout->traditional ? "\n" : "";
    table_begin(layout);
    put_heading(&table);
    for (uint32_t i = 0; i < graph->node_count + graph->cycle_count; i++) {
        uint32_t node = graph->order[i];
        if (!table_has_entry(layout, graph, node))
            continue;
        if (node < graph->node_count)
            put_function(&table, node);
        else
            put_cycle(&table, &graph->nodes[node]);
        fprintf(table.out, "%s-----------------------------------------------\n%s", gap, gap);
    }
    free(table.sorted);
}
