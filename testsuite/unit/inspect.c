/* What gmonfmt makes of a file, a record to a line, in tab-separated fields.  A refusal is printed
   to stderr as OFFSET: CAUSE, and the status is 1.

   inspect elf FILE                     inspect gmon FILE POINTER_SIZE BIG_ENDIAN
   inspect symbols FILE [DEBUG_FILE]    inspect companion FILE [GMON]
   inspect gnu FILE FLAGS               inspect weights COMPANION
   inspect classify NAME...             inspect calls COMPANION EXECUTABLE
   inspect to_gmon COMPANION EXECUTABLE POINTER_SIZE BIG_ENDIAN RAW, which writes gmon.out  */
#include "gmonfmt/companion/calls.h"
#include "gmonfmt/companion/weigh.h"
#include "gmonfmt/gmon/gmon.h"
#include "gmonfmt/gmon/gnu_map.h"
#include "gmonfmt/gmon/to_gmon.h"
#include "gmonfmt/symbols/fragment.h"
#include "whole_file.h"

#include <inttypes.h>

#define N "\t%" PRIu64

static const char *const kinds[] = {"none", "clone", "part", "cold", "region"};
static struct parse_error error;
static struct whole_file files[2];

static void or_refuse(bool accepted)
{
    if (accepted)
        return;
    fprintf(stderr, "%" PRId64 ": %s\n", (int64_t)error.offset, error.cause);
    fflush(stdout);
    _exit(1);
}

static struct elf_file open_elf(struct whole_file file)
{
    struct elf_file elf;
    or_refuse(elf_open(&elf, file.data, file.size, &error));
    return elf;
}

static void print_hex(const uint8_t *bytes, size_t size)
{
    printf("\t");
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

static void print_elf(void)
{
    struct elf_file elf = open_elf(files[0]);
    size_t size;
    uint32_t crc = 0;
    const uint8_t *id = elf_build_id(&elf, &size);
    const char *link = elf_debuglink(&elf, &crc);
    printf("%u\t%d\t%s\t%u", elf.pointer_size, elf.big_endian, link ? link : "", crc);
    print_hex(id, size);
    printf("\n");
}

static void print_table(struct symtab *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct symbol *symbol = &table->symbols[i];
        printf("%s" N N "\t%s\t%" PRId64 "\t%d\n", symbol->name, symbol->address, symbol->end,
               kinds[symbol->fragment], symbol->parent ? (int64_t)symbol->parent->address : -1,
               symbol->unreliable);
    }
    symtab_fini(table);
}

static void print_symbols(void)
{
    struct elf_file elf = open_elf(files[0]);
    struct elf_file debug = files[1].data ? open_elf(files[1]) : elf;
    struct symtab table;
    CHECK(symtab_init(&table, &elf, files[1].data ? &debug : NULL));
    CHECK(fragments_link(&table, &elf));
    print_table(&table);
}

static void print_gnu(unsigned flags)
{
    struct elf_file elf = open_elf(files[0]);
    struct symtab table;
    CHECK(symtab_init_gnu(&table, &elf, flags));
    print_table(&table);
}

static void print_gmon(unsigned pointer_size, bool big_endian)
{
    struct gmon_reader reader;
    struct gmon_record record;
    or_refuse(gmon_open(&reader, files[0].data, files[0].size, pointer_size, big_endian, &error));
    printf("layout\t%d\n", reader.layout);
    while (gmon_next(&reader, &record, &error)) {
        const struct gmon_histogram *histogram = &record.histogram;
        if (record.kind == GMON_HISTOGRAM) {
            printf("histogram" N N "\t%u\t%u\n", histogram->low, histogram->high,
                   histogram->bin_count, histogram->rate);
            for (uint32_t i = 0; i < histogram->bin_count; i++) {
                uint16_t samples = cursor_u16(&record.items);
                if (samples)
                    printf("bin\t%u\t%u\n", i, samples);
            }
        } else if (record.kind == GMON_ARC) {
            printf("arc" N N N "\n", record.arc.from, record.arc.self, record.arc.count);
        }
        for (uint32_t i = 0; record.kind == GMON_BLOCKS && i < record.block_count; i++) {
            uint64_t address = cursor_addr(&record.items);
            printf("block" N N "\n", address, cursor_addr(&record.items));
        }
    }
    or_refuse(!error.cause);
}

static struct companion_image open_companion(struct companion_reader *reader,
                                             struct whole_file gmon)
{
    struct companion_image image;
    or_refuse(companion_select(&image, files[0].data, files[0].size, gmon.data, gmon.size,
                               &error) == COMPANION_MATCHES &&
              companion_reader_init(reader, image, &error));
    return image;
}

static void print_thread(const struct companion_thread *thread)
{
    printf("thread\t%u" N "\t%s" N N N N "\n", thread->tid, thread->threads, thread->name,
           thread->start, thread->cpu_ns, thread->handler_ns, thread->elapsed_ns);
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        printf("node\t%u\t%u" N N N "\n", node->parent, node->kind, node->place, node->samples,
               node->ns);
    }
    for (size_t i = 0; i < thread->arc_count; i++) {
        const struct companion_arc *arc = &thread->arcs[i];
        printf("arc" N N N N N "\n", arc->count, arc->from, arc->self, arc->site, arc->context);
    }
}

static void print_companion(void)
{
    struct companion_reader reader;
    open_companion(&reader, files[1]);
    const struct companion_process *process = &reader.process;
    printf("process\t%u\t%d\t%s\t%u\t%u\t%u\t%u" N N N N N, process->pid, process->rank,
           process->host, process->clock, process->ending, process->signal, process->requested_hz,
           process->period_ns, process->cpu_ns, process->runtime_ns, process->startup_ns,
           process->elapsed_ns);
    for (int i = 0; i < LOSS_KINDS; i++)
        printf(N, process->losses[i]);
    printf("\n");
    struct companion_object object;
    while (companion_next_object(&reader, &object, &error)) {
        printf("object\t%u\t%s", object.number, object.path);
        print_hex(object.build_id, object.build_id_size);
        printf(N N N, object.load_bias, object.low, object.high);
        print_hex(object.image, object.image_size);
        printf("\n");
    }
    or_refuse(!error.cause);
    struct companion_thread thread;
    while (companion_next_thread(&reader, &thread, &error))
        print_thread(&thread);
    or_refuse(!error.cause);
    companion_reader_fini(&reader);
}

/* The unseen time; then for each thread its unsampled time and the weight of each node.  */
static void print_weights(void)
{
    struct companion_reader reader;
    struct companion_thread thread;
    struct weigher weigher;
    or_refuse(weigher_init(&weigher, open_companion(&reader, (struct whole_file){0}), &error));
    printf("%" PRIu64 "\n", weigher.unseen_ns);
    while (companion_next_thread(&reader, &thread, &error)) {
        CHECK(weigh_thread(&weigher, &thread));
        printf("%" PRIu64, weigher.unsampled_ns);
        for (size_t i = 0; i < thread.node_count; i++)
            printf(N, weigher.node_ns[i]);
        printf("\n");
    }
    weigher_fini(&weigher);
    companion_reader_fini(&reader);
}

static const char *name_at(struct gnu_map *map, place_t place)
{
    const struct symbol *symbol = gnu_map_symbol(map, place);
    return symbol ? symbol->name : "?";
}

static void print_calls(void)
{
    struct companion_reader reader;
    struct companion_thread thread;
    struct call_list list = {0};
    struct gnu_map map;
    open_companion(&reader, (struct whole_file){0});
    CHECK(gnu_map_init(&map, files[1].data, files[1].size, NULL, true));
    while (companion_next_thread(&reader, &thread, &error)) {
        CHECK(calls_resolve(&list, &thread, gnu_map_symbol, &map, NULL));
        for (const struct call *call = list.calls; call && call < list.calls + list.count; call++)
            printf("%s\t%s" N "%s%s\n", name_at(&map, call->caller), name_at(&map, call->callee),
                   call->count, call->inlined ? "\tinlined" : "",
                   call->internal ? "\tinternal" : "");
    }
    call_list_fini(&list);
    gnu_map_fini(&map);
    companion_reader_fini(&reader);
}

static void write_gmon(unsigned pointer_size, bool big_endian, bool raw)
{
    struct to_gmon_input input = {.image = files[0].data,
                                  .image_size = files[0].size,
                                  .executable = files[1].data,
                                  .executable_size = files[1].size,
                                  .pointer_size = pointer_size,
                                  .big_endian = big_endian,
                                  .raw = raw,
                                  .nonce = 1};
    struct buffer gmon = {0};
    or_refuse(companion_to_gmon(&gmon, &input) || parse_fail(&error, 0, "not converted"));
    FILE *out = fopen("gmon.out", "wb");
    CHECK(out && fwrite(gmon.data, 1, gmon.size, out) == gmon.size && fclose(out) == 0);
    buffer_fini(&gmon);
}

int main(int argc, char **argv)
{
    if (MODE("classify")) {
        for (int i = 2; i < argc; i++) {
            size_t length;
            enum fragment_kind kind = fragment_classify(argv[i], &length);
            printf("%s\t%.*s\n", kinds[kind], (int)length, argv[i]);
        }
        return 0;
    }
    CHECK(argc > 2);
    files[0] = read_whole(argv[2]);
    if (argc > 3 && !MODE("gnu") && !MODE("gmon"))
        files[1] = read_whole(argv[3]);
    if (MODE("elf"))
        print_elf();
    else if (MODE("symbols"))
        print_symbols();
    else if (MODE("gnu"))
        print_gnu((unsigned)NUMBER(3, 0));
    else if (MODE("gmon"))
        print_gmon((unsigned)NUMBER(3, 8), NUMBER(4, 0));
    else if (MODE("companion"))
        print_companion();
    else if (MODE("weights"))
        print_weights();
    else if (MODE("calls"))
        print_calls();
    else if (MODE("to_gmon"))
        write_gmon((unsigned)NUMBER(4, 8), NUMBER(5, 0), NUMBER(6, 0));
    else
        return 2;
    return 0;
}
