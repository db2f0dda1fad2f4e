/* --format=pprof: a Profile message of pprof's profile.proto, uncompressed.  Protocol buffers let
   repeated fields come in any order, so each is written when it is first needed.  */
#include "reporter/export/export.h"
#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>

/* Field numbers, by message.  */
enum field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATION = 1,
    SAMPLE_VALUE = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYMBOL = 3,
    FUNCTION_FILE = 4,
    FUNCTION_LINE = 5
};

enum wire_type {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2
};

struct message {
    uint8_t *bytes;
    size_t size;
};

struct writer {
    const struct report *report;
    const struct part *part;
    struct message profile;
    struct string_set strings;
    struct map locations, functions; /* to their ids */
};

static void add_varint(struct message *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *APPEND(message->bytes, message->size) = (uint8_t)(value | 0x80);
    *APPEND(message->bytes, message->size) = (uint8_t)value;
}

static void add_number(struct message *message, enum field field, uint64_t value)
{
    add_varint(message, (uint64_t)field << 3 | WIRE_NUMBER);
    add_varint(message, value);
}

static void add_bytes(struct message *message, enum field field, const void *bytes, size_t size)
{
    add_varint(message, (uint64_t)field << 3 | WIRE_BYTES);
    add_varint(message, size);
    for (size_t i = 0; i < size; i++)
        *APPEND(message->bytes, message->size) = ((const uint8_t *)bytes)[i];
}

/* INNER is used up.  */
static void add_message(struct message *message, enum field field, struct message *inner)
{
    add_bytes(message, field, inner->bytes, inner->size);
    free(inner->bytes);
}

static void add_string(struct writer *writer, struct message *message, enum field field,
                       const char *text)
{
    char *safe = text_safe(text);
    add_number(message, field, string_set_add(&writer->strings, safe));
    free(safe);
}

static void add_type(struct writer *writer, enum field field, const char *name, const char *unit)
{
    struct message type = {0};
    add_string(writer, &type, TYPE_NAME, name);
    add_string(writer, &type, TYPE_UNIT, unit);
    add_message(&writer->profile, field, &type);
}

/* pprof keeps the file with the function, so one with lines in two files is listed twice.  */
static uint32_t function_id(struct writer *writer, const struct location *location)
{
    uint32_t *id = map_at(&writer->functions, location->function, (uintptr_t)location->file);
    if (*id)
        return *id;
    *id = (uint32_t)writer->functions.count;

    const struct function *function = &writer->report->profile->functions[location->function];
    char *label = view_label(writer->report->profile, location->function);
    struct message message = {0};
    add_number(&message, FUNCTION_ID, *id);
    add_string(writer, &message, FUNCTION_NAME, label);
    /* Where the two are equal, pprof strips from the name whatever stands in brackets.  */
    if (function->symbol && strcmp(function->symbol, label) != 0)
        add_string(writer, &message, FUNCTION_SYMBOL, function->symbol);
    add_string(writer, &message, FUNCTION_FILE, location->file ? location->file : "");
    add_number(&message, FUNCTION_LINE, function->line);
    add_message(&writer->profile, PROFILE_FUNCTION, &message);
    free(label);
    return *id;
}

static uint32_t location_id(struct writer *writer, const struct location *location)
{
    uint32_t *id = map_at(&writer->locations, map_pair(location->function, location->line),
                          (uintptr_t)location->file);
    if (*id)
        return *id;
    *id = (uint32_t)writer->locations.count;

    struct message message = {0}, line = {0};
    add_number(&line, LINE_FUNCTION, function_id(writer, location));
    add_number(&line, LINE_NUMBER, location->line);
    add_number(&message, LOCATION_ID, *id);
    add_number(&message, LOCATION_MAPPING,
               writer->report->profile->functions[location->function].object);
    add_message(&message, LOCATION_LINE, &line);
    add_message(&writer->profile, PROFILE_LOCATION, &message);
    return *id;
}

/* STACK, the ids of locations from the innermost out, is used up.  */
static void add_sample(struct writer *writer, struct message *stack, uint64_t calls,
                       struct cost cost)
{
    struct message sample = {0};
    add_message(&sample, SAMPLE_LOCATION, stack);
    add_number(&sample, SAMPLE_VALUE, calls);
    add_number(&sample, SAMPLE_VALUE, cost.samples);
    add_number(&sample, SAMPLE_VALUE, (uint64_t)(cost_seconds(cost) * 1e9));
    if (view_is_split(writer->report)) {
        struct message label = {0};
        add_string(writer, &label, LABEL_KEY,
                   writer->report->options->per_thread ? "thread" : "process");
        add_string(writer, &label, LABEL_TEXT, writer->part->label);
        add_message(&sample, SAMPLE_LABEL, &label);
    }
    add_message(&writer->profile, PROFILE_SAMPLE, &sample);
}

static void add_stacks(struct writer *writer, const struct tree *tree)
{
    const struct location *locations = writer->report->profile->locations;
    for (size_t i = 1; i < tree->count; i++) {
        if (cost_seconds(tree->nodes[i].self) <= 0)
            continue;
        struct message stack = {0};
        for (size_t at = i; at; at = tree->nodes[at].parent)
            add_varint(&stack, location_id(writer, &locations[tree->nodes[at].location]));
        add_sample(writer, &stack, 0, tree->nodes[i].self);
    }
}

/* Counts have no stacks: each stands alone at the head of its function.  */
static void add_calls(struct writer *writer, const struct row *row)
{
    struct location head = profile_definition(writer->report->profile, row->function);
    struct message stack = {0};
    add_varint(&stack, location_id(writer, &head));
    add_sample(writer, &stack, row->calls, (struct cost){0});
}

static void add_header(struct writer *writer)
{
    const struct profile *profile = writer->report->profile;
    const char *clock = profile_clock_key(profile);
    string_set_add(&writer->strings, "");
    add_type(writer, PROFILE_SAMPLE_TYPE, "calls", "count");
    add_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    add_type(writer, PROFILE_SAMPLE_TYPE, clock, "nanoseconds"); /* the last is the default */
    add_type(writer, PROFILE_PERIOD_TYPE, clock, "nanoseconds");
    add_number(&writer->profile, PROFILE_PERIOD, (uint64_t)(profile->period_seconds * 1e9));
    char *stretch = view_stretch(profile);
    if (*stretch)
        add_string(writer, &writer->profile, PROFILE_COMMENT, stretch + 1);
    free(stretch);
    char *split = view_cpu_split(profile);
    if (*split)
        add_string(writer, &writer->profile, PROFILE_COMMENT, split + 1);
    free(split);
    for (size_t i = 0; i < profile->notes.count; i++)
        add_string(writer, &writer->profile, PROFILE_COMMENT, profile->notes.items[i]);
    for (size_t i = 1; i < profile->object_count; i++) {
        struct message mapping = {0};
        add_number(&mapping, MAPPING_ID, i);
        add_string(writer, &mapping, MAPPING_FILE, profile->objects[i].path);
        add_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
        add_message(&writer->profile, PROFILE_MAPPING, &mapping);
    }
}

int export_pprof(const struct report *report)
{
    if (report->terminal) {
        diag("--format=pprof is binary: give --output=FILE");
        return EXIT_FAILURE;
    }
    struct writer writer = {.report = report};
    add_header(&writer);
    for (size_t part = 0; part < report->part_count; part++) {
        struct tally tally;
        writer.part = &report->parts[part];
        tally_init(&tally, report->profile, writer.part, TALLY_EXPORT);
        add_stacks(&writer, &tally.line_tree);
        for (size_t i = 0; i < tally.row_count; i++)
            if (tally.rows[i].calls)
                add_calls(&writer, &tally.rows[i]);
        tally_fini(&tally);
    }
    for (size_t i = 0; i < writer.strings.count; i++)
        add_bytes(&writer.profile, PROFILE_STRING, writer.strings.items[i],
                  strlen(writer.strings.items[i]));
    fwrite(writer.profile.bytes, 1, writer.profile.size, report->out);

    free(writer.profile.bytes);
    string_set_fini(&writer.strings);
    map_fini(&writer.locations);
    map_fini(&writer.functions);
    return EXIT_SUCCESS;
}
