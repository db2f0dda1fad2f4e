/* -s.  A count too large for its field is spread over repeated records, which readers add up.  The
   companions are not merged: each image is copied whole and tied to the new gmon.sum.  */
#include "reporter/gnu/driver.h"
#include "reporter/gnu/records.h"
#include "reporter/util/diag.h"
#include "reporter/util/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SUM_NAME "gmon.sum"
#define COMPANION_NAME "mt" SUM_NAME

/* Repeats can make a sum far larger than the files that went into it.  */
#define LARGEST_SUM ((double)(1 << 30))

struct companions {
    struct buffer images; /* back to back */
    size_t count;
    char *lacking; /* the first profile that has none */
};

static bool keep_images(void *context, struct input *input, const struct record_counts *counts)
{
    (void)counts;
    struct companions *companions = context;
    size_t before = companions->count;
    for (struct companion_image image; input_next_image(input, &image);) {
        buffer_append(&companions->images, image.data, image.size);
        companions->count++;
    }
    if (companions->images.failed)
        return diag_fail("%s: out of memory", input->path);
    if (input->objection && companions->count > before)
        return diag_fail("%s: %s", input->companion_path, input->objection);
    if (companions->count == before && !companions->lacking)
        companions->lacking = xstrdup(input->path);
    return true;
}

/* About how many bytes the repeated records will take.  */
static double size_of_repeats(const struct records *records)
{
    double size = 0;
    for (uint32_t i = 0; i < records->histogram_count; i++) {
        const struct summed_histogram *histogram = &records->histograms[i];
        uint64_t repeats = 0;
        for (size_t j = 0; j < histogram->count; j++)
            if (histogram->bins[j].count / UINT16_MAX > repeats)
                repeats = histogram->bins[j].count / UINT16_MAX;
        size += (double)repeats * (2.0 * histogram->shape.bin_count + sizeof histogram->shape);
    }
    for (uint32_t i = 0; i < records->arc_count; i++)
        size += (double)(records->arcs[i].count >> 32) * sizeof *records->arcs;
    return size;
}

static void put_records(const struct gmon_writer *writer, const struct records *records)
{
    for (uint32_t i = 0; i < records->histogram_count; i++) {
        const struct summed_histogram *histogram = &records->histograms[i];
        struct gmon_histogram shape = histogram->shape;
        shape.rate = records->rate;
        gmon_put_histogram(writer, &shape, histogram->bins, histogram->count);
    }
    for (uint32_t i = 0; i < records->arc_count; i++)
        gmon_put_arc(writer, &records->arcs[i]);
    buffer_append(writer->out, records->blocks.data, records->blocks.size);
    writer->out->failed |= records->blocks.failed;
}

/* The images, each now tied to GMON.  */
static struct buffer tie_images(const struct companions *companions, const struct buffer *gmon)
{
    struct buffer all = {0};
    struct companion_image rest = {companions->images.data, companions->images.size}, first;
    if (companions->count && companion_next_image(&rest, &first)) {
        buffer_append(&all, first.data, first.size);
        companion_finish(&all, gmon->data, gmon->size);
        companion_append_tied(&all, rest);
    }
    return all;
}

struct output {
    const char *name;
    struct buffer bytes;
    char *draft; /* the hidden file that is to become NAME */
};

static bool write_draft(struct output *output)
{
    if (output->bytes.failed)
        return diag_fail("%s: out of memory", output->name);
    int error = draft_write(&output->draft, output->name, &output->bytes, (uint64_t)getpid());
    return !error || diag_fail("%s: %s", output->name, strerror(error));
}

/* The old sum is often one of the inputs, so nothing is replaced until all is written.  */
static bool write_outputs(struct output *outputs, size_t count)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = write_draft(&outputs[i]);
    for (size_t i = 0; ok && i < count; i++)
        if (rename(outputs[i].draft, outputs[i].name) != 0)
            ok = diag_fail("%s: %s", outputs[i].name, strerror(errno));
    for (size_t i = 0; i < count; i++) {
        if (!ok && outputs[i].draft)
            unlink(outputs[i].draft);
        free(outputs[i].draft);
        buffer_fini(&outputs[i].bytes);
    }
    return ok;
}

static bool write_sum(const struct records *records, const struct companions *companions)
{
    if (companions->count && companions->lacking)
        return diag_fail("%s: has no sound companion, so a sum would lose the threads and stacks "
                         "of the other profiles; leave it out, or add --gnu to do without them",
                         companions->lacking);
    if (size_of_repeats(records) > LARGEST_SUM)
        return diag_fail(SUM_NAME ": the counts are so large that it would exceed 1 GiB");

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t nonce = (uint64_t)now.tv_sec << 32 | (uint64_t)now.tv_nsec;
    struct output outputs[] = {{.name = SUM_NAME}, {.name = COMPANION_NAME}};
    const struct elf_file *elf = &records->executable.elf;
    struct gmon_writer writer = {&outputs[0].bytes, elf->pointer_size, elf->big_endian};
    gmon_put_header(&writer, companions->count ? &nonce : NULL);
    put_records(&writer, records);
    outputs[1].bytes = tie_images(companions, &outputs[0].bytes);
    return write_outputs(outputs, companions->count ? 2 : 1);
}

bool gnu_write_sum(const struct options *options)
{
    struct companions companions = {0};
    struct records records;
    bool ok = records_init(&records, options, RATE_MULTIPLE, options->gnu ? NULL : keep_images,
                           &companions) &&
              write_sum(&records, &companions);
    records_fini(&records);
    buffer_fini(&companions.images);
    free(companions.lacking);
    return ok;
}
