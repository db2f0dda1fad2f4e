/* The input is a companion file and then, from the last "\177ELF" on, its executable.  The checksum
   would stop nearly every input, so the image is also taken on trust, as the runtime takes its own,
   and goes through weighing, the resolving of calls and the conversion to gmon.out.  */
#include "gmonfmt/companion/companion_read.h"
#include "gmonfmt/companion/timeline.h"
#include "gmonfmt/gmon/gmon.h"
#include "gmonfmt/gmon/to_gmon.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_timeline(const struct companion_timeline *timeline, size_t node_count)
{
    struct buffer bytes = {0};
    struct parse_error error;
    bool sound = timeline_read_entries(timeline, node_count, &bytes, &error);
    const struct companion_entry *entries = (const struct companion_entry *)bytes.data;
    for (size_t i = 0; sound && i < bytes.size / sizeof *entries; i++)
        if (!entries[i].node || entries[i].node > node_count ||
            entries[i].start_us > entries[i].end_us)
            abort();
    buffer_fini(&bytes);
}

/* Read every record.  The size of gmon.out follows from the size of the code and from the counts,
   not from the size of the companion, so say whether those are small enough to be quick.  */
static bool is_modest(struct companion_image image)
{
    struct companion_reader reader;
    struct companion_object object;
    struct companion_thread thread;
    struct parse_error error;
    bool opened = companion_reader_init(&reader, image, &error);
    read_timeline(&reader.process.timeline, 1);
    if (opened && timeline_size(companion_other_records(&reader)) > image.size)
        abort();
    bool modest = true;
    uint64_t amounts = reader.process.cpu_ns | reader.process.runtime_ns;
    while (opened && companion_next_object(&reader, &object, &error))
        modest &= object.number != PLACE_EXECUTABLE || object.high - object.low < 1 << 16;
    while (opened && companion_next_thread(&reader, &thread, &error)) {
        read_timeline(&thread.timeline, thread.node_count);
        for (size_t i = 0; i < thread.blame_count; i++)
            if (thread.blames[i].node > thread.node_count)
                abort();
        amounts |= thread.cpu_ns | thread.handler_ns;
        for (size_t i = 0; i < thread.arc_count; i++)
            amounts |= thread.arcs[i].count;
        for (size_t i = 0; i < thread.node_count; i++)
            amounts |= thread.nodes[i].kind == NODE_WAITING ? thread.nodes[i].ns : 0;
    }
    struct buffer locks = {0};
    if (opened)
        companion_read_locks(&reader, &locks, &error);
    buffer_fini(&locks);
    modest &= amounts >> 40 == 0;
    companion_reader_fini(&reader);
    return modest;
}

static void convert(const struct to_gmon_input *input)
{
    struct buffer gmon = {0};
    if (companion_to_gmon(&gmon, input)) {
        struct gmon_reader reader;
        struct gmon_record record;
        struct parse_error error;
        bool more = gmon_open(&reader, gmon.data, gmon.size, 8, false, &error);
        while (more)
            more = gmon_next(&reader, &record, &error);
        if (error.cause)
            abort();
    }
    buffer_fini(&gmon);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct to_gmon_input input = {.image = data, .image_size = size, .pointer_size = 8};
    for (const uint8_t *at = data; (at = memmem(at, size - (at - data), ELFMAG, SELFMAG)); at++)
        input.image_size = (size_t)(at - data);
    input.executable = data + input.image_size;
    input.executable_size = size - input.image_size;
    input.raw = size % 4 == 0;

    struct companion_image image;
    struct parse_error error;
    companion_select(&image, data, size, size % 2 ? data : NULL, size, &error);
    if (is_modest((struct companion_image){data, input.image_size}))
        convert(&input);
    return 0;
}
