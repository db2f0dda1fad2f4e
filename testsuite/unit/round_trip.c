/* Usage: round_trip gmon|companion|sort FIRST_SEED COUNT.  Random data go through gmonfmt and must
   come back the same.  Each seed is printed once it has passed.  */
#include "gmonfmt/base/sort.h"
#include "gmonfmt/companion/companion_read.h"
#include "gmonfmt/gmon/gmon.h"
#include "workload.h"

enum {
    MOST_ITEMS = 40,
    MOST_PARTS = 5
};

static uint64_t state;

static uint64_t random_word(void)
{
    uint64_t word = state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return word ^ word >> 29;
}

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(random_word() % limit);
}

/* Up to BITS bits, of any magnitude, and often next to a power of two.  */
static uint64_t number(unsigned bits)
{
    uint64_t mask = UINT64_MAX >> (63 - below(bits));
    return below(3) ? random_word() & mask : (mask - 1 + below(3)) & UINT64_MAX >> (64 - bits);
}

static void fill_text(char *text, size_t size)
{
    memset(text, 0, size);
    for (size_t length = below((uint32_t)size); length--;)
        text[length] = (char)(1 + below(255));
}

static void take_bins(struct gmon_record *record, const struct gmon_histogram *whole,
                      struct gmon_bin *bins, size_t count)
{
    const struct gmon_histogram *read = &record->histogram;
    uint64_t width = (whole->high - whole->low) / whole->bin_count;
    CHECK(read->low >= whole->low && read->high <= whole->high);
    CHECK(read->high - read->low == read->bin_count * width && read->rate == whole->rate);
    CHECK(!strcmp(read->dimension, whole->dimension) && read->abbreviation == whole->abbreviation);
    for (uint64_t index = (read->low - whole->low) / width; cursor_left(&record->items); index++) {
        uint64_t samples = cursor_u16(&record->items);
        for (size_t i = 0; samples && i < count; i++) {
            if (bins[i].index == index) {
                bins[i].count -= samples;
                samples = 0;
            }
        }
        CHECK(samples == 0);
    }
}

static void try_gmon(void)
{
    struct buffer out = {0};
    struct gmon_writer writer = {&out, below(2) ? 4 : 8, below(2)};
    unsigned address_bits = 8 * writer.pointer_size;
    uint64_t nonce = random_word();
    bool has_companion = below(2);
    gmon_put_header(&writer, has_companion ? &nonce : NULL);

    /* Now and then, so large and so hot that it is written in pieces.  */
    bool huge = below(8) == 0;
    struct gmon_histogram histogram = {.low = number(address_bits - 1),
                                       .bin_count = 1 + below(2000) + (huge ? 1000000 : 0),
                                       .rate = (uint32_t)number(32),
                                       .abbreviation = (char)below(256)};
    histogram.high = histogram.low + histogram.bin_count * UINT64_C(2) * (1 + below(4));
    fill_text(histogram.dimension, sizeof histogram.dimension);
    struct gmon_bin bins[MOST_ITEMS] = {0};
    size_t bin_count = 0;
    for (uint32_t index = histogram.bin_count - 1, wanted = huge ? MOST_ITEMS : below(MOST_ITEMS);
         bin_count < wanted && index < histogram.bin_count; index -= 1 + below(200))
        bins[bin_count++] = (struct gmon_bin){index, number(huge ? 24 : 19)};
    if (huge)
        bins[0].count |= 1 << 22;
    gmon_put_histogram(&writer, &histogram, bins, bin_count);

    struct gmon_arc arcs[MOST_ITEMS];
    size_t arc_count = below(MOST_ITEMS);
    for (size_t i = 0; i < arc_count; i++) {
        arcs[i] = (struct gmon_arc){number(address_bits), number(address_bits), number(36)};
        gmon_put_arc(&writer, &arcs[i]);
    }
    CHECK(!out.failed && out.size < 1000000);

    struct gmon_reader reader;
    struct gmon_record record;
    struct parse_error error;
    CHECK(gmon_open(&reader, out.data, out.size, writer.pointer_size, writer.big_endian, &error));
    CHECK(reader.layout == GMON_LAYOUT_GNU && reader.has_companion == has_companion);
    CHECK(!has_companion || reader.nonce == nonce);
    size_t arcs_read = 0;
    while (gmon_next(&reader, &record, &error)) {
        if (record.kind == GMON_HISTOGRAM) {
            take_bins(&record, &histogram, bins, bin_count);
            continue;
        }
        CHECK(record.kind == GMON_ARC && arcs_read < arc_count);
        struct gmon_arc *arc = &arcs[arcs_read];
        CHECK(record.arc.from == arc->from && record.arc.self == arc->self);
        arc->count -= record.arc.count;
        arcs_read += arc->count == 0;
    }
    CHECK(!error.cause && arcs_read == arc_count);
    for (size_t i = 0; i < bin_count; i++)
        CHECK(bins[i].count == 0);
    buffer_fini(&out);
}

static place_t random_place(void)
{
    return place_make((uint32_t)number(16), number(PLACE_ADDRESS_BITS));
}

struct object_sample {
    struct companion_object object;
    char path[300], build_id[40], image[200];
};

struct thread_sample {
    struct companion_thread thread;
    struct companion_arc arcs[MOST_ITEMS];
    struct companion_node nodes[MOST_ITEMS];
};

static void make_object(struct object_sample *sample)
{
    fill_text(sample->path, sizeof sample->path);
    fill_text(sample->build_id, sizeof sample->build_id);
    fill_text(sample->image, sizeof sample->image);
    sample->object = (struct companion_object){.number = 1 + below(PLACE_MAX_OBJECT),
                                               .path = sample->path,
                                               .build_id = (const uint8_t *)sample->build_id,
                                               .build_id_size = below(sizeof sample->build_id),
                                               .load_bias = number(64),
                                               .low = number(64),
                                               .high = number(64),
                                               .image = (const uint8_t *)sample->image,
                                               .image_size = below(sizeof sample->image)};
}

static void make_thread(struct thread_sample *sample)
{
    sample->thread = (struct companion_thread){.tid = (uint32_t)number(32),
                                               .threads = number(64),
                                               .start = random_place(),
                                               .cpu_ns = number(64),
                                               .handler_ns = number(64),
                                               .elapsed_ns = number(64),
                                               .arcs = sample->arcs,
                                               .arc_count = below(MOST_ITEMS),
                                               .nodes = sample->nodes,
                                               .node_count = below(MOST_ITEMS)};
    if (below(2)) {
        sample->thread.sampling = (struct companion_sampling){number(31) + 1, number(8), {0}};
        for (int i = 0; i < SAMPLING_COUNTS; i++)
            sample->thread.sampling.counts[i] = number(64);
    }
    fill_text(sample->thread.name, sizeof sample->thread.name);
    for (uint32_t i = 0; i < MOST_ITEMS; i++) {
        place_t site = below(2) ? random_place() : 0;
        sample->arcs[i] = (struct companion_arc){random_place(), random_place(), site,
                                                 site ? random_place() : 0, number(64)};
        sample->nodes[i] =
            (struct companion_node){below(i + 1),   below(NODE_CUT + 1), below(3) ? 0 : number(16),
                                    random_place(), number(64),          number(64)};
    }
}

#define SAME(field) CHECK(a->field == b->field)
#define SAME_TEXT(field) CHECK(strcmp(a->field, b->field) == 0)
#define SAME_ITEMS(field, count)                                                                   \
    CHECK(a->count == b->count &&                                                                  \
          (!a->count || memcmp(a->field, b->field, a->count * sizeof *a->field) == 0))

static void same_process(const struct companion_process *a, const struct companion_process *b)
{
    SAME(pid);
    SAME(rank);
    SAME_TEXT(host);
    SAME(clock);
    SAME(ending);
    SAME(signal);
    SAME(requested_hz);
    SAME(period_ns);
    SAME(cpu_ns);
    SAME(runtime_ns);
    SAME(startup_ns);
    SAME(elapsed_ns);
    for (int i = 0; i < LOSS_KINDS; i++)
        SAME(losses[i]);
}

static void same_object(const struct companion_object *a, const struct companion_object *b)
{
    SAME(number);
    SAME_TEXT(path);
    SAME_ITEMS(build_id, build_id_size);
    SAME(load_bias);
    SAME(low);
    SAME(high);
    SAME_ITEMS(image, image_size);
}

static void same_thread(const struct companion_thread *a, const struct companion_thread *b)
{
    SAME(tid);
    SAME(threads);
    SAME_TEXT(name);
    SAME(start);
    SAME(cpu_ns);
    SAME(handler_ns);
    SAME(elapsed_ns);
    SAME_ITEMS(arcs, arc_count);
    SAME_ITEMS(nodes, node_count);
    CHECK(memcmp(&a->sampling, &b->sampling, sizeof a->sampling) == 0);
}

static void try_companion(void)
{
    char host[80];
    fill_text(host, sizeof host);
    struct companion_process process = {.pid = (uint32_t)number(32),
                                        .rank = below(3) ? (int32_t)number(31) : -1,
                                        .host = host,
                                        .clock = below(COMPANION_CLOCK_WALL + 1),
                                        .ending = below(ENDING_SIGNAL + 1),
                                        .signal = below(65),
                                        .requested_hz = (uint32_t)number(32),
                                        .period_ns = number(64),
                                        .cpu_ns = number(64),
                                        .runtime_ns = number(64),
                                        .startup_ns = number(64),
                                        .elapsed_ns = number(64)};
    for (int i = 0; i < LOSS_KINDS; i++)
        process.losses[i] = number(64);
    struct object_sample objects[MOST_PARTS];
    struct thread_sample threads[MOST_PARTS];
    size_t object_count = below(MOST_PARTS);
    size_t thread_count = below(MOST_PARTS);
    char gmon[50];
    fill_text(gmon, sizeof gmon);

    struct buffer out = {0};
    companion_begin(&out, &process);
    for (size_t i = 0; i < object_count; i++) {
        make_object(&objects[i]);
        companion_put_object(&out, &objects[i].object);
    }
    for (size_t i = 0; i < thread_count; i++) {
        make_thread(&threads[i]);
        companion_put_thread(&out, &threads[i].thread);
    }
    companion_finish(&out, (const uint8_t *)gmon, sizeof gmon);
    CHECK(!out.failed);

    struct companion_image image;
    struct companion_reader reader;
    struct companion_object object;
    struct companion_thread thread;
    struct parse_error error;
    CHECK(companion_select(&image, out.data, out.size, (const uint8_t *)gmon, sizeof gmon,
                           &error) == COMPANION_MATCHES);
    CHECK(companion_reader_init(&reader, image, &error));
    same_process(&reader.process, &process);
    for (size_t i = 0; i < thread_count; i++) {
        CHECK(companion_next_thread(&reader, &thread, &error));
        same_thread(&thread, &threads[i].thread);
    }
    CHECK(!companion_next_thread(&reader, &thread, &error) && !error.cause);
    for (size_t i = 0; i < object_count; i++) {
        CHECK(companion_next_object(&reader, &object, &error));
        same_object(&object, &objects[i].object);
    }
    CHECK(!companion_next_object(&reader, &object, &error) && !error.cause);
    companion_reader_fini(&reader);

    gmon[below(sizeof gmon)] ^= (char)(1 << below(8));
    CHECK(companion_select(&image, out.data, out.size, (const uint8_t *)gmon, sizeof gmon,
                           &error) == COMPANION_STALE);
    buffer_fini(&out);
}

static void try_sort(void)
{
    struct record {
        uint64_t key, position;
    };
    uint64_t keys[1000];
    size_t count = below(below(2) ? 50 : 1000);
    uint64_t mask = number(64) << below(64);
    struct buffer records = {0};
    for (size_t i = 0; i < count; i++) {
        keys[i] = random_word() & mask;
        buffer_append(&records, &(struct record){keys[i], i}, sizeof(struct record));
    }
    CHECK(sort_by_key(&records, sizeof(struct record)));
    const struct record *sorted = (const struct record *)records.data;
    CHECK(records.size == count * sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        CHECK(sorted[i].position < count && keys[sorted[i].position] == sorted[i].key);
        if (i + 1 < count && sorted[i].key == sorted[i + 1].key)
            CHECK(sorted[i].position < sorted[i + 1].position);
        else
            CHECK((i + 1 == count || sorted[i].key < sorted[i + 1].key) &&
                  sort_rank(&records, sizeof *sorted, sorted[i].key) == i + 1);
    }
    buffer_fini(&records);
}

int main(int argc, char **argv)
{
    CHECK(MODE("gmon") || MODE("companion") || MODE("sort"));
    void (*try)(void) = MODE("gmon") ? try_gmon : MODE("sort") ? try_sort : try_companion;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (long seed = NUMBER(2, 0), left = NUMBER(3, 1); left > 0; seed++, left--) {
        state = (uint64_t)seed;
        try();
        printf("%ld\n", seed);
    }
    return 0;
}
