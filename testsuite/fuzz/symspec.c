/* Symspecs, and the listings of -S and -R.  Each line of the input is taken three ways: as an
   option's letter and its argument, as a symbol's name, and as a line of a listing.  The symspecs
   then select from a small call graph of those symbols, which is printed.  The whole input
   is also read as a perf map.  */
#include "gmonfmt/symbols/fragment.h"
#include "reporter/callgraph/layout.h"
#include "reporter/input/listing.h"
#include "reporter/input/perf_map.h"
#include "reporter/util/alloc.h"
#include "reporter/util/cxx_name.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 32,
    LONGEST_INPUT = 1 << 14
};

static const char letters[] = "pPqQeEfFnNkAJCZ";

static void require(bool truth)
{
    if (!truth)
        abort();
}

static void read_listing(char *text, size_t size)
{
    FILE *in = fmemopen(text, size, "r");
    require(in);
    struct symbol_listing listing = {0};
    symbol_listing_read(&listing, in);
    for (size_t i = 0; i < listing.count; i++)
        require(*listing.symbols[i].name && !strpbrk(listing.symbols[i].name, " \t\r\n"));
    symbol_listing_fini(&listing);
    fclose(in);
}

static void read_perf_map(const uint8_t *data, size_t size)
{
    struct symtab table;
    require(perf_map_read(&table, data, size) <= size);
    for (const struct symbol *it = table.symbols; table.count && it < table.symbols + table.count;
         it++)
        require(*it->name && !strchr(it->name, '\n') && symtab_find(&table, it->end - 1) == it);
    symtab_fini(&table);
}

/* Whatever it looks like, a function's own name selects it.  */
static void match_own_name(const char *name)
{
    struct symspecs specs = {0};
    size_t position = 0, length;
    const char *coroutine = fragment_coroutine(name, &length);
    require(!coroutine || coroutine[length] == '.');
    char *bare = cxx_name_bare(name);
    require(strlen(bare) <= strlen(name) && cxx_name_matches(name, name));
    free(bare);
    symspecs_add_option(&specs, 'p', name);
    require(symspecs_match(&specs, &(struct symspec_subject){.name = name}).included);
    require(!symspecs_next_unmatched(&specs, &position));
    symspecs_fini(&specs);
}

static void print_graph(struct graph *graph, uint8_t flags)
{
    char *text;
    size_t size;
    struct layout layout = {.out = open_memstream(&text, &size),
                            .traditional = flags & 1,
                            .unused = flags & 2,
                            .gnu = graph->specs->strict,
                            .width = flags,
                            .units_per_second = 100,
                            .units_per_sample = 1};
    require(layout.out);
    layout_tables(&layout, graph, true, true);
    layout_counts(&layout, graph);
    layout_function_order(&layout, graph);
    fclose(layout.out);
    free(text);
}

static void select_from_graph(char *const *lines, uint32_t count, const uint8_t *data, size_t size)
{
    struct symspecs specs = {.strict = data[size - 1] & 4};
    struct graph graph;
    graph_init(&graph, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *letter = strchr(letters, lines[i][0]);
        symspecs_add_option(&specs, letter ? *letter : letters[i % strlen(letters)], lines[i] + 1);
        graph.nodes[i] = (struct graph_node){
            .symbol = {lines[i] + 1, lines[(i + 1) % count], i % 3 ? lines[i / 2] : NULL, i},
            .address = i + 1,
            .self = data[i],
            .local = i % 2};
        graph.total += data[i];
    }
    graph_select(&graph, &specs);
    for (size_t i = 0; i + 2 < size && i < 4 * (size_t)count; i += 2)
        graph_add_arc(&graph, (struct graph_arc){.caller = data[i] % count,
                                                 .callee = data[i + 1] % count,
                                                 .count = data[i + 2] % 4});
    graph_analyse(&graph);
    for (uint32_t i = 0; i < count; i++)
        require(graph.order[graph.nodes[i].index - 1] == i && graph.nodes[i].fraction < 1.001);
    print_graph(&graph, data[size - 1]);
    graph_fini(&graph);
    symspecs_fini(&specs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || size > LONGEST_INPUT)
        return 0;
    char *text = memcpy(xcalloc(size + 1, 1), data, size);
    read_listing(text, size);
    read_perf_map(data, size);

    char *lines[MOST_LINES], *rest;
    uint32_t count = 0;
    for (char *line = strtok_r(text, "\n", &rest); line && count < MOST_LINES;
         line = strtok_r(NULL, "\n", &rest)) {
        match_own_name(line);
        lines[count++] = line;
    }
    if (count)
        select_from_graph(lines, count, data, size);
    free(text);
    return 0;
}
