#include "gmonfmt/gmon/to_gmon.h"

#include "gmonfmt/base/hash_table.h"
#include "gmonfmt/base/sort.h"
#include "gmonfmt/companion/calls.h"
#include "gmonfmt/companion/fragments_learn.h"
#include "gmonfmt/companion/weigh.h"
#include "gmonfmt/gmon/gmon.h"
#include "gmonfmt/gmon/gnu_map.h"
#include "gmonfmt/gmon/needed_symbols.h"

#include <string.h>

enum {
    NS_PER_SECOND = 1000000000,
    DEFAULT_RATE = 100,
    /* A bin covers two bytes, the least that GNU gprof can take.  With this many bytes of code or
       more, it covers four.  */
    LARGE_TEXT = 1 << 20,
    /* Finding which symbols an image needs takes about as long as reading all those of an
       executable that is this many times its size.  */
    EXECUTABLE_PER_IMAGE = 8
};

/* Time by bin (MINOR unused), or calls by caller and callee.  */
struct sum {
    uint64_t major, minor;
    uint64_t amount;
};

static const struct row_shape sum_shape = {offsetof(struct sum, amount), sizeof(struct sum)};

struct converter {
    struct buffer images; /* each companion_image that goes into the sum */
    struct gnu_map map;
    struct weigher weigher;
    struct call_list calls;
    struct tail_calls tails;
    struct gmon_histogram histogram;
    unsigned bin_size;
    struct hash_table time_sums, call_sums; /* struct sum; calls by their true places */
    bool failed;                            /* memory ran out for those */
    struct buffer time, arcs;               /* struct sum, sorted, as gmon.out has them */
    struct buffer spots;                    /* of each node of a thread */
};

static void swap_keys(struct buffer *items)
{
    struct sum *sums = (struct sum *)items->data;
    for (size_t i = 0; i < items->size / sizeof *sums; i++)
        sums[i] = (struct sum){sums[i].minor, sums[i].major, sums[i].amount};
}

/* Sort SUMS, and add up those with equal keys.  */
static bool merge(struct buffer *sums)
{
    for (int pass = 0; pass < 2; pass++) {
        swap_keys(sums);
        if (!sort_by_key(sums, sizeof(struct sum)))
            return false;
    }
    struct sum *items = (struct sum *)sums->data;
    size_t kept = 0;
    for (size_t i = 0; i < sums->size / sizeof *items; i++) {
        struct sum *last = kept ? &items[kept - 1] : NULL;
        if (last && last->major == items[i].major && last->minor == items[i].minor)
            last->amount += items[i].amount;
        else
            items[kept++] = items[i];
    }
    buffer_truncate(sums, kept * sizeof *items);
    return true;
}

static void add(struct converter *converter, struct hash_table *sums, struct sum sum)
{
    uint32_t number = hash_table_find(sums, sum_shape, &sum, true);
    if (number)
        ((struct sum *)sums->bytes.data)[number - 1].amount += sum.amount;
    converter->failed |= !number;
}

static bool is_same_build(const struct companion_object *a, const struct companion_object *b)
{
    if (a->build_id_size != b->build_id_size || a->low != b->low || a->high != b->high)
        return false;
    if (a->build_id_size)
        return memcmp(a->build_id, b->build_id, a->build_id_size) == 0;
    return a->digest && b->digest ? a->digest == b->digest : strcmp(a->path, b->path) == 0;
}

static void choose_images(struct converter *converter, const struct companion_reader *first,
                          const struct to_gmon_input *input)
{
    struct companion_object executable = companion_executable(first);
    struct companion_image image = {input->image, input->image_size};
    buffer_append(&converter->images, &image, sizeof image);
    for (struct companion_image rest = input->others; companion_next_image(&rest, &image);) {
        struct companion_reader reader;
        struct parse_error error;
        if (companion_reader_init(&reader, image, &error) &&
            reader.process.clock == first->process.clock) {
            struct companion_object other = companion_executable(&reader);
            if (is_same_build(&executable, &other))
                buffer_append(&converter->images, &image, sizeof image);
        }
        companion_reader_fini(&reader);
    }
}

typedef bool thread_visitor(void *data, const struct companion_thread *thread);

static bool visit_threads(struct companion_reader *reader, thread_visitor *visit, void *data)
{
    struct companion_thread thread;
    struct parse_error error;
    while (companion_next_thread(reader, &thread, &error))
        if (!visit(data, &thread))
            return false;
    return !error.cause;
}

static bool visit_all_threads(const struct converter *converter, thread_visitor *visit, void *data)
{
    const struct companion_image *images = (const struct companion_image *)converter->images.data;
    bool done = true;
    for (size_t i = 0; done && i < converter->images.size / sizeof *images; i++) {
        struct companion_reader reader;
        struct parse_error error;
        done = companion_reader_init(&reader, images[i], &error) &&
               visit_threads(&reader, visit, data);
        companion_reader_fini(&reader);
    }
    return done;
}

/* GNU gprof sums files only if their histograms have the same range and bins, so choose those from
   the executable alone.  */
static void shape_histogram(struct converter *converter, struct companion_reader *reader)
{
    struct companion_object object = companion_executable(reader);
    uint64_t low = 0;
    uint64_t size = 1;
    if (object.low < object.high) {
        low = object.low & ~UINT64_C(15);
        size = object.high - low < UINT32_MAX ? object.high - low : UINT32_MAX;
    }
    unsigned bin_size = size < LARGE_TEXT ? 2 : 4;
    uint64_t bins = (size + bin_size - 1) / bin_size;
    uint64_t period_ns = reader->process.period_ns;
    bool has_period = period_ns && period_ns <= NS_PER_SECOND;
    converter->bin_size = bin_size;
    converter->histogram = (struct gmon_histogram){
        .low = low,
        .high = low + bins * bin_size,
        .bin_count = (uint32_t)bins,
        .rate = has_period ? (uint32_t)((NS_PER_SECOND + period_ns / 2) / period_ns) : DEFAULT_RATE,
        .dimension = "seconds",
        .abbreviation = 's',
    };
}

/* GNU gprof splits a bin among the symbols that overlap it, each from its address rounded down to
   two bytes.  So take the nearest bin that lies wholly in SPOT's symbol.  */
static bool find_bin(const struct converter *converter, struct gnu_spot spot, uint64_t *bin)
{
    uint64_t size = converter->bin_size;
    uint64_t first = ((spot.low & ~UINT64_C(1)) + size - 1) / size;
    uint64_t end = spot.high / size;
    uint64_t wanted = spot.address / size;
    if (first >= end)
        return false;
    *bin = (wanted < first  ? first
            : wanted >= end ? end - 1
                            : wanted) -
           converter->histogram.low / size;
    return *bin < converter->histogram.bin_count;
}

static void charge(struct converter *converter, struct gnu_spot spot, uint64_t ns)
{
    uint64_t bin;
    if (ns && spot.high &&
        (find_bin(converter, spot, &bin) || find_bin(converter, converter->map.unnamed, &bin)))
        add(converter, &converter->time_sums, (struct sum){bin, 0, ns});
}

/* Move SPOT, which is the frame at CALLER's, to the last function of the executable that is known
   to have jumped on the way to CALLEE.  */
static void follow_tail_calls(struct converter *converter, place_t caller, place_t callee,
                              struct gnu_spot *spot)
{
    struct tail_chain chain = tail_calls_chain(&converter->tails, caller, callee);
    for (size_t i = 1; i < chain.count; i++) {
        struct gnu_spot jumper;
        if (gnu_map_place(&converter->map, chain.frames[i].place, &jumper))
            *spot = jumper;
    }
}

static bool convert_time(struct converter *converter, const struct companion_thread *thread)
{
    const struct gnu_map *map = &converter->map;
    buffer_truncate(&converter->spots, 0);
    struct gnu_spot *spots = buffer_extend(&converter->spots, thread->node_count * sizeof *spots);
    if (!spots || !weigh_thread(&converter->weigher, thread))
        return false;
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        if (!gnu_map_place(map, node->place, &spots[i])) {
            place_t caller = node->parent && map->moves ? thread->nodes[node->parent - 1].place : 0;
            spots[i] = node->parent && map->moves ? spots[node->parent - 1] : map->outside;
            if (caller && node->place)
                follow_tail_calls(converter, caller, node->place, &spots[i]);
        }
        charge(converter, node->kind == NODE_OVERHEAD ? map->overhead : spots[i],
               converter->weigher.node_ns[i]);
    }
    charge(converter, map->overhead, thread->handler_ns);
    charge(converter, map->outside, converter->weigher.unsampled_ns);
    return true;
}

static void add_call(void *data, const struct call *call)
{
    struct converter *converter = data;
    if (!(call->internal && converter->map.moves))
        add(converter, &converter->call_sums,
            (struct sum){call->caller, call->callee, call->count});
}

/* Turn the places in ARCS into GNU gprof's addresses, and drop the calls that it cannot show.  */
static void map_arcs(const struct gnu_map *map, struct buffer *arcs)
{
    struct sum *sums = (struct sum *)arcs->data;
    size_t kept = 0;
    for (size_t i = 0; i < arcs->size / sizeof *sums; i++) {
        struct gnu_spot caller;
        struct gnu_spot callee;
        if (!gnu_map_place(map, sums[i].major, &caller))
            caller = map->outside;
        if (gnu_map_place(map, sums[i].minor, &callee) && caller.high && callee.high)
            sums[kept++] = (struct sum){caller.address, callee.address, sums[i].amount};
    }
    buffer_truncate(arcs, kept * sizeof *sums);
}

static bool add_needs(void *needed, const struct companion_thread *thread)
{
    needed_symbols_add(needed, thread);
    return true;
}

static bool map_executable(struct converter *converter, const struct to_gmon_input *input)
{
    if (input->image_size > input->executable_size / EXECUTABLE_PER_IMAGE)
        return gnu_map_init(&converter->map, input->executable, input->executable_size, NULL,
                            input->raw);
    const struct gmon_histogram *code = &converter->histogram;
    struct needed_symbols needed;
    needed_symbols_init(&needed, input->executable, input->executable_size, code->low, code->high);
    bool mapped = visit_all_threads(converter, add_needs, &needed) &&
                  gnu_map_init(&converter->map, input->executable, input->executable_size,
                               &needed.subset, input->raw);
    needed_symbols_fini(&needed);
    return mapped;
}

static const struct elf_file *executable_file(void *map, place_t place)
{
    return place_object(place) == PLACE_EXECUTABLE ? &((struct gnu_map *)map)->elf : NULL;
}

/* GNU gprof sees no library, so none is read.  */
static place_t unread_import(void *map, const char *name)
{
    (void)map;
    (void)name;
    return PLACE_UNREAD;
}

static bool learn_fragments(void *symbols, const struct companion_thread *thread)
{
    fragments_learn(symbols, PLACE_EXECUTABLE, thread);
    return true;
}

static bool convert_thread(void *data, const struct companion_thread *thread)
{
    struct converter *converter = data;
    tail_calls_begin(&converter->tails, thread);
    return convert_time(converter, thread) &&
           calls_resolve(&converter->calls, thread, gnu_map_symbol, &converter->map,
                         converter->map.moves ? &converter->tails : NULL);
}

static bool convert_image(struct converter *converter, struct companion_image image)
{
    struct companion_reader reader;
    struct parse_error error;
    converter->weigher = (struct weigher){0};
    bool done = companion_reader_init(&reader, image, &error) &&
                weigher_init(&converter->weigher, image, &error) &&
                visit_threads(&reader, convert_thread, converter);
    charge(converter, converter->map.outside, converter->weigher.unseen_ns);
    charge(converter, converter->map.overhead, reader.process.runtime_ns);
    weigher_fini(&converter->weigher);
    companion_reader_fini(&reader);
    return done;
}

static bool convert_images(struct converter *converter)
{
    /* Find the parents of OpenMP regions in a pass of its own: a worker may come before the thread
       whose stacks show the parent.  */
    struct symtab *symbols = &converter->map.symbols;
    if (symbols->orphans && !visit_all_threads(converter, learn_fragments, symbols))
        return false;
    converter->tails.reader.program = (struct program){.context = &converter->map,
                                                       .find = gnu_map_symbol,
                                                       .file = executable_file,
                                                       .import = unread_import};
    converter->calls = (struct call_list){.receive = add_call, .data = converter};
    const struct companion_image *images = (const struct companion_image *)converter->images.data;
    bool done = true;
    for (size_t i = 0; done && i < converter->images.size / sizeof *images; i++)
        done = convert_image(converter, images[i]);
    call_list_fini(&converter->calls);
    tail_calls_fini(&converter->tails);
    converter->time = hash_table_take_rows(&converter->time_sums);
    converter->arcs = hash_table_take_rows(&converter->call_sums);
    map_arcs(&converter->map, &converter->arcs);
    return done && !converter->failed && merge(&converter->time) && merge(&converter->arcs);
}

/* GNU gprof sums a bin in 32 bits, so months of CPU time are written at a lower rate.  */
static void fit_rate(struct converter *converter)
{
    const struct sum *sums = (const struct sum *)converter->time.data;
    uint64_t seconds = 1;
    uint64_t rest_ns = 0;
    for (size_t i = 0; i < converter->time.size / sizeof *sums; i++) {
        seconds += sums[i].amount / NS_PER_SECOND;
        rest_ns += sums[i].amount % NS_PER_SECOND;
    }
    uint64_t most = UINT32_MAX / (seconds + rest_ns / NS_PER_SECOND + 1);
    if (converter->histogram.rate > most)
        converter->histogram.rate = most ? (uint32_t)most : 1;
}

/* Carry each bin's rounding error into the next, so that no function, nor the total, is off by a
   whole sample.  */
static void put_histogram(const struct gmon_writer *writer, const struct converter *converter)
{
    const struct sum *sums = (const struct sum *)converter->time.data;
    uint64_t sample_ns = NS_PER_SECOND / converter->histogram.rate;
    uint64_t carried_ns = sample_ns / 2;
    struct buffer bins = {0};
    for (size_t i = 0; i < converter->time.size / sizeof *sums; i++) {
        carried_ns += sums[i].amount;
        struct gmon_bin bin = {sums[i].major, carried_ns / sample_ns};
        carried_ns %= sample_ns;
        if (bin.count)
            buffer_append(&bins, &bin, sizeof bin);
    }
    gmon_put_histogram(writer, &converter->histogram, (const struct gmon_bin *)bins.data,
                       bins.size / sizeof(struct gmon_bin));
    writer->out->failed |= bins.failed;
    buffer_fini(&bins);
}

static void put_arcs(const struct gmon_writer *writer, const struct buffer *arcs)
{
    const struct sum *sums = (const struct sum *)arcs->data;
    for (size_t i = 0; i < arcs->size / sizeof *sums; i++)
        gmon_put_arc(writer, &(struct gmon_arc){sums[i].major, sums[i].minor, sums[i].amount});
    /* With no arc at all, GNU gprof refuses to print a call graph.  */
    if (!arcs->size)
        gmon_put_arc(writer, &(struct gmon_arc){0});
}

bool companion_to_gmon(struct buffer *gmon, const struct to_gmon_input *input)
{
    struct companion_image image = {input->image, input->image_size};
    struct converter converter = {.bin_size = 0};
    struct companion_reader reader;
    struct parse_error error;
    bool done = companion_reader_init(&reader, image, &error);
    if (done) {
        shape_histogram(&converter, &reader);
        choose_images(&converter, &reader, input);
        done = !converter.images.failed && map_executable(&converter, input) &&
               convert_images(&converter);
    }
    if (done) {
        struct gmon_writer writer = {gmon, input->pointer_size, input->big_endian};
        gmon_put_header(&writer, &input->nonce);
        fit_rate(&converter);
        put_histogram(&writer, &converter);
        put_arcs(&writer, &converter.arcs);
    }
    companion_reader_fini(&reader);
    buffer_fini(&converter.images);
    gnu_map_fini(&converter.map);
    buffer_fini(&converter.time);
    buffer_fini(&converter.arcs);
    buffer_fini(&converter.spots);
    return done && !gmon->failed;
}
