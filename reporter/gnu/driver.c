/* --gnu.  */
#include "reporter/gnu/driver.h"

#include "reporter/callgraph/layout.h"
#include "reporter/dwarf/dwarf.h"
#include "reporter/gnu/assign.h"
#include "reporter/util/demangle.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <stdlib.h>

/* glibc's and BSD's profiling code, which GNU gprof hides together with its time.  */
static const char *const hidden_names[] = {
    "mcount", "_mcount", "__mcount", "__mcount_internal", "_gprof_mcount", "__mcleanup"};

struct choice {
    bool flat, graph, counts;
};

/* Looking up source lines and demangling cost more than all the rest, so both are done only for the
   functions that need it.  */
struct namer {
    const struct options *options;
    struct dwarf *dwarf;
    bool dwarf_opened;
    struct string_set labels;
};

static bool choose_tables(struct choice *choice, const struct options *options,
                          const struct records *records)
{
    *choice = (struct choice){options->flat.asked, options->graph.asked, options->counts.asked};
    bool timed = records->histogram_count, counted = records->arc_count;
    const char *path = options->profiles.items[0];
    if (choice->flat && !timed)
        return diag_fail("%s: no histogram, so there is no flat profile", path);
    if (choice->graph && !counted)
        return diag_fail("%s: no call was counted, so there is no call graph; compile with -pg",
                         path);
    if (!choice->flat && !choice->graph && !choice->counts && !options->file_info &&
        !options->sum && !options->function_ordering && !options->file_ordering)
        *choice =
            (struct choice){timed && !options->flat.refused, counted && !options->graph.refused,
                            !timed && !counted && !options->counts.refused};
    if (choice->graph && !timed)
        diag("%s: no histogram, so the call graph's times mean nothing", path);
    if (records->blocks.size)
        diag("%s: basic-block counts are ignored", path);
    return true;
}

static void find_source(struct namer *namer, struct graph_node *node)
{
    const struct options *options = namer->options;
    if (options->symbol_file || node->symbol.file)
        return;
    if (!namer->dwarf_opened)
        namer->dwarf = dwarf_new(options->executable, options->sysroot);
    namer->dwarf_opened = true;
    struct dwarf_frame frames[DWARF_MAX_FRAMES];
    if (dwarf_frames(namer->dwarf, node->address, true, frames) && frames[0].place.line) {
        node->symbol.file = frames[0].place.file;
        node->symbol.line = frames[0].place.line;
    }
}

static void find_label(struct namer *namer, struct graph_node *node)
{
    const struct options *options = namer->options;
    char *plain = options->no_demangle || options->traditional ? NULL : demangle(node->symbol.name);
    const char *file = node->symbol.file;
    if (options->inline_file_names && file) {
        char *label = xformat("%s (%s:%u)", plain ? plain : node->symbol.name,
                              options->print_path ? file : text_base_name(file), node->symbol.line);
        node->label = string_set_keep(&namer->labels, label);
        free(label);
    } else if (plain) {
        node->label = string_set_keep(&namer->labels, plain);
    }
    free(plain);
}

static void name_nodes(struct namer *namer, struct graph *graph, struct choice choice)
{
    const struct options *options = namer->options;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct graph_node *node = &graph->nodes[i];
        bool printed = options->unused || node->self != 0 || graph_list_size(&graph->callers, i) ||
                       graph_list_size(&graph->callees, i);
        if (choice.counts ||
            (printed && (options->inline_file_names || (choice.graph && node->local))))
            find_source(namer, node);
        if (printed)
            find_label(namer, node);
    }
}

static void select_nodes(struct namer *namer, struct graph *graph)
{
    struct symspecs *specs = namer->options->specs;
    for (size_t i = 0; i < COUNT_OF(hidden_names); i++) {
        symspecs_add_option(specs, 'E', hidden_names[i]);
        symspecs_add_option(specs, 'P', hidden_names[i]);
    }
    for (uint32_t i = 0; specs->need_lines && i < graph->node_count; i++)
        find_source(namer, &graph->nodes[i]);
    graph_select(graph, specs);
    if (specs->cancelled)
        diag("%s: by GNU gprof's rules, another symspec cancels this one, wholly or in part",
             specs->cancelled);
}

static bool print(const struct options *options, FILE *out, const struct records *records,
                  const struct graph *graph, struct choice choice)
{
    struct layout layout = layout_make(options, out);
    layout.units_per_second = records->rate;
    layout.units_per_sample = 1;
    if (records->histogram_count) {
        const struct gmon_histogram *shape = &records->histograms[0].shape;
        layout.bytes_per_bin = 2 * (uint64_t)histogram_scale(shape);
        layout.dimension = shape->dimension;
        layout.abbreviation = shape->abbreviation;
    }
    layout_tables(&layout, graph, choice.flat, choice.graph);
    if (choice.counts)
        layout_counts(&layout, graph);
    if (options->function_ordering)
        layout_function_order(&layout, graph);
    return !options->file_ordering || layout_file_order(&layout, graph, options->file_ordering);
}

static bool report(const struct options *options, FILE *out, const struct records *records,
                   const struct gnu_symbols *symbols)
{
    struct choice choice;
    if (!choose_tables(&choice, options, records))
        return false;

    struct graph graph;
    graph_init(&graph, symbols->count);
    for (uint32_t i = 0; i < symbols->count; i++) {
        graph.nodes[i].symbol.name = symbols->items[i].name;
        graph.nodes[i].address = symbols->items[i].address;
        graph.nodes[i].local = !symbols->items[i].global;
    }
    struct namer namer = {.options = options};
    select_nodes(&namer, &graph);
    assign_records(&graph, symbols, records);
    graph_analyse(&graph);
    name_nodes(&namer, &graph, choice);
    if (dwarf_warning(namer.dwarf))
        diag("%s", dwarf_warning(namer.dwarf));

    bool ok = print(options, out, records, &graph, choice);
    graph_fini(&graph);
    string_set_fini(&namer.labels);
    dwarf_free(namer.dwarf);
    return ok;
}

bool gnu_report(const struct options *options, FILE *out)
{
    struct records records;
    struct gnu_symbols symbols = {0};
    bool ok = records_init(&records, options, RATE_OF_FIRST, NULL, NULL) &&
              gnu_symbols_init(&symbols, &records.executable.elf, options) &&
              report(options, out, &records, &symbols);
    gnu_symbols_fini(&symbols);
    records_fini(&records);
    return ok;
}
