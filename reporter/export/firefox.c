/* --format=firefox: a profile in Gecko's JSON, which the Firefox Profiler and Perfetto read.  Its
   samples have no weights, so each thread's time is sampled anew, at one interval for all.  */
#include "reporter/analysis/sequence.h"
#include "reporter/export/export.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    GECKO_VERSION = 27,
    /* More would not load in a browser, so the interval grows instead.  */
    MOST_SAMPLES = 1000000,
    /* Made-up IDs lie above any of Linux's.  */
    FIRST_SPARE_ID = 10000000
};

enum category {
    CATEGORY_OTHER,
    CATEGORY_PROGRAM,
    CATEGORY_LIBRARY,
    CATEGORY_BLOCKED,
    CATEGORY_READY
};

static const struct {
    const char *name, *colour;
} categories[] = {{"Other", "grey"},
                  {"Program", "yellow"},
                  {"Library", "orange"},
                  {"Blocked", "lightblue"},
                  {"Ready", "red"}};

struct writer {
    const struct report *report;
    double interval;
    double due;     /* the time that must still pass before the next sample, in whichever thread */
    uint32_t *pids; /* by process; 0 as yet */
    struct map used_pids, used_tids;
    uint32_t spare_ids;
};

/* A frame is a function and its category.  A stack is a frame and the stack that called it.  */
struct pair {
    uint32_t first, second;
};

struct table {
    struct pair *rows;
    size_t count;
    struct map index;
};

struct sample {
    double time;
    uint32_t stack;
    bool is_running;
};

struct thread {
    struct sequence sequence;
    uint32_t *running_stacks; /* by the sequence's frame: a number in STACKS, or 0 as yet */
    struct table frames, stacks;
    struct sample *samples;
    size_t sample_count;
};

/* The number of a row, from 1.  */
static uint32_t table_add(struct table *table, uint32_t first, uint32_t second)
{
    uint32_t *number = map_at(&table->index, first, second);
    if (!*number) {
        *APPEND(table->rows, table->count) = (struct pair){first, second};
        *number = (uint32_t)table->count;
    }
    return *number;
}

static void table_fini(struct table *table)
{
    free(table->rows);
    map_fini(&table->index);
}

/* The stack for the sequence's frame NUMBER, whose parent has one already.  */
static uint32_t add_stack(struct thread *thread, uint32_t number, enum category category)
{
    const struct record_frame *frame = sequence_frame(&thread->sequence, number);
    return table_add(&thread->stacks, thread->running_stacks[frame->parent],
                     table_add(&thread->frames, frame->location, category));
}

static void add_running_stacks(struct thread *thread, const struct profile *profile)
{
    const struct record *stacks = &thread->sequence.stacks;
    thread->running_stacks = xcalloc(stacks->frame_count + 1, sizeof *thread->running_stacks);
    bool *is_used = xcalloc(stacks->frame_count + 1, sizeof *is_used);
    for (size_t i = 0; i < thread->sequence.timeline.entry_count; i++)
        is_used[thread->sequence.timeline.entries[i].frame] = true;
    for (size_t number = stacks->frame_count; number; number--)
        is_used[stacks->frames[number - 1].parent] |= is_used[number];
    for (uint32_t number = 1; number <= stacks->frame_count; number++) {
        uint32_t function = stacks->frames[number - 1].location;
        enum category category = function < FUNCTION_FIRST_REAL          ? CATEGORY_OTHER
                                 : profile_program_of(profile, function) ? CATEGORY_PROGRAM
                                                                         : CATEGORY_LIBRARY;
        if (is_used[number])
            thread->running_stacks[number] = add_stack(thread, number, category);
    }
    free(is_used);
}

static void add_samples(struct writer *writer, struct thread *thread,
                        const struct timeline_entry *entry)
{
    double seconds = cost_seconds(entry->cost);
    bool is_running = entry->cost.running > 0;
    uint32_t stack = is_running
                         ? thread->running_stacks[entry->frame]
                         : add_stack(thread, entry->frame,
                                     entry->cost.ready > 0 ? CATEGORY_READY : CATEGORY_BLOCKED);
    while (writer->due < seconds) {
        double time = entry->start + (entry->end - entry->start) * writer->due / seconds;
        *APPEND(thread->samples, thread->sample_count) = (struct sample){time, stack, is_running};
        writer->due += writer->interval;
    }
    writer->due -= seconds;
}

static int by_time(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    int order = COMPARE(a->time, b->time);
    return order ? order : COMPARE(a->stack, b->stack);
}

static void put_samples(const struct writer *writer, const struct thread *thread)
{
    FILE *out = writer->report->out;
    fputs("\"samples\": {\"schema\": {\"stack\": 0, \"time\": 1, \"eventDelay\": 2, "
          "\"threadCPUDelta\": 3}, \"data\": [",
          out);
    for (size_t i = 0; i < thread->sample_count; i++) {
        const struct sample *sample = &thread->samples[i];
        fprintf(out, "%s\n[%" PRIu32 ",%.3f,0,%.0f]", i ? "," : "", sample->stack - 1,
                sample->time * 1e3, sample->is_running ? writer->interval * 1e6 : 0);
    }
    fputs("]},\n", out);
}

static void put_stacks(FILE *out, const struct table *stacks)
{
    fputs("\"stackTable\": {\"schema\": {\"prefix\": 0, \"frame\": 1}, \"data\": [", out);
    for (size_t i = 0; i < stacks->count; i++) {
        fputs(i ? ",[" : "[", out);
        if (stacks->rows[i].first)
            fprintf(out, "%" PRIu32, stacks->rows[i].first - 1);
        else
            fputs("null", out);
        fprintf(out, ",%" PRIu32 "]", stacks->rows[i].second - 1);
    }
    fputs("]},\n", out);
}

/* Both readers take "NAME (in OBJECT)" apart, provided that it is one line.  */
static void put_location(const struct report *report, uint32_t function)
{
    const struct profile *profile = report->profile;
    uint32_t object = profile->functions[function].object;
    char *label = view_label(profile, function);
    char *location =
        xformat("%s (in %s)", label, object == OBJECT_NONE ? "?" : profile->objects[object].name);
    char *line = text_safe(location);
    text_put_json(report->out, line);
    free(line);
    free(location);
    free(label);
}

static void put_frames(const struct report *report, const struct table *frames)
{
    FILE *out = report->out;
    struct table names = {0};
    fputs("\"frameTable\": {\"schema\": {\"location\": 0, \"relevantForJS\": 1, "
          "\"innerWindowID\": 2, \"implementation\": 3, \"line\": 4, \"column\": 5, "
          "\"category\": 6, \"subcategory\": 7}, \"data\": [",
          out);
    for (size_t i = 0; i < frames->count; i++)
        fprintf(out, "%s\n[%" PRIu32 ",false,0,null,null,null,%" PRIu32 ",0]", i ? "," : "",
                table_add(&names, frames->rows[i].first, 0) - 1, frames->rows[i].second);
    fputs("]},\n\"stringTable\": [", out);
    for (size_t i = 0; i < names.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        put_location(report, names.rows[i].first);
    }
    putc(']', out);
    table_fini(&names);
}

/* Readers tell threads and processes apart by ID alone, but IDs recur across hosts, runs and execs,
   and a sum of ended threads has none.  */
static uint32_t unique_id(struct writer *writer, struct map *used, uint32_t id)
{
    while (!id || map_get(used, id, 0))
        id = FIRST_SPARE_ID + writer->spare_ids++;
    *map_at(used, id, 0) = true;
    return id;
}

static void put_identity(struct writer *writer, const struct part *part)
{
    const struct profile *profile = writer->report->profile;
    const struct part *process = &profile->processes[part->process];
    FILE *out = writer->report->out;
    uint32_t *pid = &writer->pids[part->process];
    if (!*pid)
        *pid = unique_id(writer, &writer->used_pids, process->pid);
    fputs("{\"name\": ", out);
    text_put_json(out, *part->name ? part->name : part->label);
    fputs(", \"processName\": ", out);
    text_put_json(out,
                  process->rank < 0 ? profile->objects[process->program].name : process->label);
    fprintf(out,
            ", \"processType\": \"default\", \"pid\": %" PRIu32 ", \"tid\": %" PRIu32
            ",\n\"registerTime\": %.3f, \"unregisterTime\": %.3f,\n",
            *pid, unique_id(writer, &writer->used_tids, part->tid), part->timeline.start * 1e3,
            part->timeline.end * 1e3);
    fputs("\"markers\": {\"schema\": {\"name\": 0, \"startTime\": 1, \"endTime\": 2, "
          "\"phase\": 3, \"category\": 4, \"data\": 5}, \"data\": []},\n",
          out);
}

static void put_thread(struct writer *writer, const struct part *part, const struct tally *shown)
{
    const struct report *report = writer->report;
    struct thread thread = {0};
    sequence_init(&thread.sequence, part, shown);
    add_running_stacks(&thread, report->profile);
    for (size_t i = 0; i < thread.sequence.timeline.entry_count; i++)
        add_samples(writer, &thread, &thread.sequence.timeline.entries[i]);
    array_sort(thread.samples, thread.sample_count, sizeof *thread.samples, by_time);

    put_identity(writer, part);
    put_samples(writer, &thread);
    put_stacks(report->out, &thread.stacks);
    put_frames(report, &thread.frames);
    putc('}', report->out);

    free(thread.samples);
    table_fini(&thread.stacks);
    table_fini(&thread.frames);
    free(thread.running_stacks);
    sequence_fini(&thread.sequence);
}

/* Perfetto knows the format by its first key.  */
static void put_meta(const struct writer *writer)
{
    const struct profile *profile = writer->report->profile;
    FILE *out = writer->report->out;
    const struct part *first = profile->processes;
    for (size_t i = 1; i < profile->process_count; i++)
        if (profile->processes[i].origin.start_ns < first->origin.start_ns)
            first = &profile->processes[i];
    fprintf(out, "{\"meta\": {\"version\": %d, \"product\": ", GECKO_VERSION);
    text_put_json(out, text_base_name(profile->executable));
    fprintf(out,
            ", \"interval\": %.9g, \"startTime\": %.3f,\n\"profilingStartTime\": %.3f, "
            "\"profilingEndTime\": %.3f, \"shutdownTime\": null,\n",
            writer->interval * 1e3, (double)first->origin.start_ns / 1e6,
            profile->whole.timeline.start * 1e3, profile->whole.timeline.end * 1e3);
    fputs("\"processType\": 0, \"stackwalk\": 1, \"debug\": 0, \"gcpoison\": 0, \"asyncstack\": 0, "
          "\"presymbolicated\": true,\n\"sampleUnits\": {\"time\": \"ms\", \"eventDelay\": \"ms\", "
          "\"threadCPUDelta\": \"\\u00b5s\"},\n\"markerSchema\": [], \"categories\": [",
          out);
    for (size_t i = 0; i < COUNT_OF(categories); i++)
        fprintf(out, "%s\n{\"name\": \"%s\", \"color\": \"%s\", \"subcategories\": [\"Other\"]}",
                i ? "," : "", categories[i].name, categories[i].colour);
    fputs("]},\n", out);
}

static double choose_interval(const struct profile *profile)
{
    double least = cost_seconds(profile->whole.cost) / MOST_SAMPLES;
    double interval = profile->period_seconds > least ? profile->period_seconds : least;
    return interval > 1e-6 ? interval : 1e-6;
}

int export_firefox(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct writer writer = {.report = report, .interval = choose_interval(profile)};
    writer.due = writer.interval / 2;
    writer.pids = xcalloc(profile->process_count, sizeof *writer.pids);
    put_meta(&writer);
    fputs("\"libs\": [], \"pausedRanges\": [], \"processes\": [], \"threads\": [", report->out);

    /* Filters choose among the functions of the report's part that holds the thread.  */
    struct tally shown = {0};
    const struct part *tallied = NULL;
    for (size_t i = 0; i < profile->thread_count; i++) {
        const struct part *thread = &profile->threads[i];
        const struct part *part = report->options->per_thread ? thread
                                  : view_is_split(report)     ? &profile->processes[thread->process]
                                                              : &profile->whole;
        if (i == 0 || part != tallied) {
            tally_fini(&shown);
            tally_init(&shown, profile, part, TALLY_EXPORT);
            tallied = part;
        }
        fputs(i ? ",\n" : "\n", report->out);
        put_thread(&writer, thread, &shown);
    }
    fputs("]}\n", report->out);

    tally_fini(&shown);
    map_fini(&writer.used_tids);
    map_fini(&writer.used_pids);
    free(writer.pids);
    return EXIT_SUCCESS;
}
