/* `long_run THREADS GAP_MS` puts an hour's samples through the runtime's timeline, at its real size
   and with a made-up clock, and writes mtgmon.out.  Each thread has a sample of 4 ms every GAP_MS.
   One more is blocked all along.  It prints how far its memory grew, in KiB.

   The program has functions of 16 bytes from 0x10000.  The first and second share the time as three
   to one.  But the third runs from 1000 s to 1200 s, and the fourth for the last five seconds.  */
#include "runtime/base/lineage.h"
#include "runtime/sample/timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)
#define HOUR (3600 * SECOND)

enum {
    FUNCTIONS = 4,
    NODES_EACH = 64, /* so that samples which are thinned together seldom share one */
    NODES = FUNCTIONS * NODES_EACH
};

struct lineage lineage;

struct simulated {
    struct timeline timeline;
    uint32_t samples[NODES];
};

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void sample(struct simulated *thread, uint64_t now)
{
    long dice = random();
    int function = now > HOUR - 5 * SECOND                       ? 3
                   : now > 1000 * SECOND && now <= 1200 * SECOND ? 2
                                                                 : dice % 4 == 0;
    uint32_t index = (uint32_t)(function * NODES_EACH + dice / 4 % NODES_EACH);
    thread->samples[index]++;
    timeline_add(&thread->timeline, TRACK_RUNNING, index + 1, 1, 4 * MS, now);
}

static const struct companion_timeline life = {.known = true, .end_us = HOUR / 1000};

static void put_busy(struct buffer *out, const struct simulated *thread, uint32_t tid)
{
    static struct companion_node nodes[NODES];
    struct companion_thread record = {
        .tid = tid, .threads = 1, .name = "busy", .elapsed_ns = HOUR, .nodes = nodes};
    for (int i = 0; i < NODES; i++) {
        nodes[i] = (struct companion_node){.place = place_make(1, 0x10004 + 16 * (i / NODES_EACH)),
                                           .samples = thread->samples[i],
                                           .ns = thread->samples[i] * 4 * MS};
        record.cpu_ns += nodes[i].ns;
    }
    record.node_count = NODES;
    companion_put_thread(out, &record);
    timeline_write(&thread->timeline, &life, out);
}

static void put_idle(struct buffer *out, const struct timeline *timeline, uint64_t looks)
{
    struct companion_node node = {
        .kind = NODE_WAITING, .place = place_make(1, 0x10044), .samples = looks, .ns = HOUR};
    struct companion_thread record = {.tid = 1,
                                      .threads = 1,
                                      .name = "idle",
                                      .elapsed_ns = HOUR,
                                      .nodes = &node,
                                      .node_count = 1};
    companion_put_thread(out, &record);
    timeline_write(timeline, &life, out);
}

static void put_process(struct buffer *out)
{
    struct companion_process process = {.pid = 1,
                                        .rank = -1,
                                        .clock = COMPANION_CLOCK_WALL,
                                        .period_ns = 4 * MS,
                                        .elapsed_ns = HOUR,
                                        .timeline = life};
    struct timeline recordings = {0};
    timeline_add(&recordings, TRACK_WAITING, 1, 0, HOUR, HOUR);
    timeline_store_describe(&process.timeline);
    companion_begin(out, &process);
    timeline_write(&recordings, &process.timeline, out);
    companion_put_object(out, &(struct companion_object){.number = 1, .path = "a.out"});
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    size_t count = strtoul(argv[1], NULL, 10);
    uint64_t gap = strtoul(argv[2], NULL, 10) * MS;
    struct simulated *threads = calloc(count, sizeof *threads);
    struct timeline idle = {0};
    long before = peak_kib();
    for (uint64_t now = gap; now <= HOUR; now += gap) {
        for (size_t i = 0; i < count; i++)
            sample(&threads[i], now - (gap - 4 * MS) * (count - 1 - i) / count);
        timeline_add(&idle, TRACK_WAITING, 1, 1, gap, now);
    }

    struct buffer out = {0};
    put_process(&out);
    put_idle(&out, &idle, HOUR / gap);
    for (size_t i = 0; i < count; i++)
        put_busy(&out, &threads[i], 2 + (uint32_t)i);
    free(threads);
    companion_finish(&out, NULL, 0);
    printf("grown_kib %ld\nidle_entries %lu\n", peak_kib() - before, (unsigned long)idle.count);
    FILE *file = fopen("mtgmon.out", "wb");
    return out.failed || !file || fwrite(out.data, out.size, 1, file) != 1 || fclose(file) != 0;
}
