/* The call graph.  Programs such as gprof2dot read it, from the column headings to a form feed.  */
#include "reporter/callgraph/relays.h"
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
static const char relay_note[] =
    "The page after the table is for gprof2dot, which would otherwise share time by\n"
    "call counts.  It tells you nothing new.\n";

/* Only a form feed that is alone on its line stops gprof2dot, and it skips a line that ends in a
   number in parentheses.  So it reads on through this heading, and says nothing.  */
static const char relay_heading[] = "\f\t\t\tArcs again, only for gprof2dot: see mtgprof(1)\n\n";

static const char rule[] = "-----------------------------------------------\n";

struct table {
    const struct layout *layout;
    const struct graph *graph;
    FILE *out;
    int children_width;
    int decimals; /* of times */
    double total;
    uint32_t *sorted;     /* room for any list of arcs or members */
    struct relays relays; /* all zeros in a layout that has none */
    bool cites_relays;    /* on gprof2dot's page */
};

static void put_heading(const struct table *table)
{
    const struct layout *layout = table->layout;
    if (!layout->traditional)
        fputs("\t\t\tCall graph\n\n", table->out);
    if (!layout->brief)
        fprintf(table->out, "%s%s%s", explanation,
                table->graph->measured ? measured_note : estimated_note,
                table->relays.needed ? relay_note : "");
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
    fprintf(table->out, " %7.*f %*.*f", table->decimals, self / rate, table->children_width,
            table->decimals, children / rate);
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

/* Print an arc's line, with OTHER's name.  */
static void put_arc(const struct table *table, const struct graph_arc *arc,
                    const struct graph_node *other)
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
    table_put_reference(table->layout, other);
}

static void put_caller(const struct table *table, uint32_t arc)
{
    const struct graph *graph = table->graph;
    put_arc(table, &graph->arcs[arc], &graph->nodes[graph->arcs[arc].caller]);
}

/* Relays are numbered after all other entries.  RELAY counts from 1.  */
static uint32_t relay_index(const struct table *table, uint32_t relay)
{
    return table->graph->node_count + table->graph->cycle_count + relay;
}

static void put_callee(const struct table *table, uint32_t arc)
{
    const struct graph *graph = table->graph;
    struct graph_node callee = graph->nodes[graph->arcs[arc].callee];
    uint32_t relay = table->cites_relays ? table->relays.by_arc[arc] : 0;
    if (relay == RELAY_BARRED)
        callee.shown = false;
    else if (relay)
        callee.index = relay_index(table, relay);
    put_arc(table, &graph->arcs[arc], &callee);
}

static void put_spontaneous(const struct table *table)
{
    fprintf(table->out, "%*s<spontaneous>\n", 42 + table->children_width, "");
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
        put_spontaneous(table);
    for (uint32_t i = 0; i < count; i++)
        put_caller(table, table->sorted[i]);

    put_totals(table, node);
    if (node->calls || node->recursive)
        put_calls(table, node);
    else
        fprintf(table->out, "%17s", "");
    table_put_reference(table->layout, node);

    count = sort_list(table, &graph->callees, number, heaviest_first);
    for (uint32_t i = 0; i < count; i++)
        put_callee(table, table->sorted[i]);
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

static void put_relay_callers(const struct table *table, uint32_t number)
{
    const struct relay *relay = &table->relays.items[number - 1];
    const struct graph_lists *callers = &table->graph->callers;
    if (relay->arc != GRAPH_NONE) {
        put_caller(table, relay->arc);
    } else if (relay->time > 0) {
        put_spontaneous(table);
    } else {
        const uint32_t *arcs = graph_list(callers, relay->callee);
        for (uint32_t i = 0; i < graph_list_size(callers, relay->callee); i++)
            if (table->relays.by_arc[arcs[i]] == number)
                put_caller(table, arcs[i]);
    }
}

static void put_relay(const struct table *table, uint32_t number)
{
    const struct graph *graph = table->graph;
    const struct relay *relay = &table->relays.items[number - 1];
    const struct graph_node *callee = &graph->nodes[relay->callee];
    double rate = table->layout->units_per_second;
    bool is_short = table->total / rate < 0.25, has_arc = relay->arc != GRAPH_NONE;
    const char *unit = is_short ? "us" : "ms";
    double amount = relay->time / rate * (is_short ? 1e6 : 1e3);
    if (has_arc && amount < 1)
        amount = 1;

    put_relay_callers(table, number);
    /* The picture puts a multiplication sign after AMOUNT, and this name says what it multiplies.
     */
    char *name = xformat("<%.0f x 1 %s>", amount, unit);
    bool inner = has_arc && graph_arc_is_inner(graph, &graph->arcs[relay->arc]);
    struct graph_node own = {.label = name,
                             .shown = true,
                             .cycle = inner ? callee->cycle : 0,
                             .index = relay_index(table, number),
                             .shown_children = relay->time};
    put_totals(table, &own);
    fprintf(table->out, "%17s", "");
    table_put_reference(table->layout, &own);
    fprintf(table->out, "%36.0f %s in       ", amount, unit);
    table_put_reference(table->layout, callee);
    free(name);
}

static bool has_relayed_arc(const struct table *table, uint32_t node)
{
    const uint32_t *arcs = graph_list(&table->graph->callees, node);
    for (uint32_t i = 0; i < graph_list_size(&table->graph->callees, node); i++)
        if (table->relays.by_arc[arcs[i]])
            return true;
    return false;
}

/* For gprof2dot an entry replaces an earlier one of the same index number.  So the table itself
   stays as people and other programs expect it, and only this page cites relays.  */
static void put_relay_page(struct table *table)
{
    fputs(relay_heading, table->out);
    table->cites_relays = true;
    for (uint32_t i = 0; i < table->graph->node_count; i++) {
        if (has_relayed_arc(table, i) && table_has_entry(table->layout, table->graph, i)) {
            put_function(table, i);
            fputs(rule, table->out);
        }
    }
    for (uint32_t number = 1; number <= table->relays.count; number++) {
        put_relay(table, number);
        fputs(rule, table->out);
    }
}

/* Readers add up the self times as printed, so many small ones need more than two decimals.  */
static int choose_decimals(const struct table *table)
{
    enum {
        MOST_DECIMALS = 4
    };
    const struct graph *graph = table->graph;
    int decimals = 2;
    for (double step = table->layout->units_per_second / 100; decimals < MOST_DECIMALS;
         decimals++) {
        double error = 0;
        for (uint32_t i = 0; i < graph->node_count; i++) {
            double steps = graph->nodes[i].shown_self / step;
            double rest = steps < 1e15 ? steps - (double)(int64_t)steps : 0;
            error += step * (rest < 0.5 ? rest : 1 - rest);
        }
        if (error <= TOLERATED_SHARE * table->total)
            break;
        step /= 10;
    }
    return decimals;
}

void table_call_graph(struct layout *layout, const struct graph *graph)
{
    struct table table = {.layout = layout,
                          .graph = graph,
                          .out = layout->out,
                          .children_width = layout->traditional ? 11 : 7,
                          .decimals = 2,
                          .total = graph->shown_total > 0 ? graph->shown_total : 1,
                          .sorted = xcalloc(graph->node_count, sizeof *table.sorted)};
    const char *gap = layout->traditional ? "\n" : "";
    if (!layout->gnu && !layout->traditional) {
        table.decimals = choose_decimals(&table);
        if (!layout->terminal)
            relays_init(&table.relays, graph);
    }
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
        fprintf(table.out, "%s%s%s", gap, rule, gap);
    }
    if (table.relays.needed)
        put_relay_page(&table);
    relays_fini(&table.relays);
    free(table.sorted);
}
