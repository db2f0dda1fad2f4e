#include "gmonfmt/companion/companion_read.h"

#include "gmonfmt/companion/companion_wire.h"
#include "gmonfmt/companion/timeline.h"

#include <string.h>

/* The fewest bytes that a node, an arc or a lock takes, and a blame.  A count that would need more
   bytes than the record has is damaged.  */
enum {
    LEAST_ITEM_SIZE = 6,
    LEAST_BLAME_SIZE = 4
};

static enum companion_match refuse(struct parse_error *error, enum companion_match match,
                                   uint64_t offset, const char *cause)
{
    parse_fail(error, offset, cause);
    return match;
}

/* Step FILE over one image.  The result is COMPANION_STALE if that is sound but not GMON's.  */
static enum companion_match check_image(struct cursor *file, const uint8_t *gmon, size_t gmon_size,
                                        struct parse_error *error)
{
    size_t start = file->offset;
    size_t left = cursor_left(file);
    size_t compared = left < COMPANION_MAGIC_SIZE ? left : COMPANION_MAGIC_SIZE;
    if (compared && memcmp(file->data + start, COMPANION_MAGIC, compared) != 0)
        return refuse(error, COMPANION_FOREIGN, PARSE_NO_OFFSET, "not a companion file");
    cursor_bytes(file, COMPANION_MAGIC_SIZE);
    uint64_t version = cursor_u64(file);
    if (version > COMPANION_VERSION)
        return refuse(error, COMPANION_NEWER, PARSE_NO_OFFSET,
                      "written in a newer version of the format");
    uint64_t checksum = cursor_u64(file);
    uint64_t size = cursor_u64(file);
    uint64_t tied_size = cursor_u64(file);
    uint64_t tied_checksum = cursor_u64(file);
    if (file->failed || size > left)
        return refuse(error, COMPANION_DAMAGED, file->end, "the file is cut short");
    if (!version || size < HEADER_SIZE ||
        checksum != companion_checksum(file->data + start + HEADER_IMAGE_SIZE,
                                       (size_t)size - HEADER_IMAGE_SIZE))
        return refuse(error, COMPANION_DAMAGED, PARSE_NO_OFFSET, "the checksum is wrong");
    cursor_seek(file, start + size);
    if (gmon && (tied_size != gmon_size || tied_checksum != companion_checksum(gmon, gmon_size)))
        return refuse(error, COMPANION_STALE, PARSE_NO_OFFSET, "written with another profile");
    return COMPANION_MATCHES;
}

enum companion_match companion_select(struct companion_image *image, const uint8_t *file,
                                      size_t file_size, const uint8_t *gmon, size_t gmon_size,
                                      struct parse_error *error)
{
    struct cursor cursor = cursor_make(file, file_size, 8, false);
    size_t start = 0;
    enum companion_match first = check_image(&cursor, gmon, gmon_size, error);
    enum companion_match match = first;
    while (match == COMPANION_STALE && cursor_left(&cursor)) {
        struct parse_error later;
        start = cursor.offset;
        match = check_image(&cursor, gmon, gmon_size, &later);
    }
    if (match != COMPANION_MATCHES)
        return first;
    *image = (struct companion_image){file + start, cursor.offset - start};
    error->cause = NULL;
    return match;
}

bool companion_same_gmon(struct companion_image a, struct companion_image b)
{
    return memcmp(a.data + HEADER_GMON_SIZE, b.data + HEADER_GMON_SIZE, HEADER_TIE_SIZE) == 0;
}

bool companion_next_image(struct companion_image *rest, struct companion_image *image)
{
    struct parse_error error;
    if (!rest->size ||
        companion_select(image, rest->data, rest->size, NULL, 0, &error) != COMPANION_MATCHES)
        return false;
    *rest = (struct companion_image){rest->data + image->size, rest->size - image->size};
    return true;
}

static uint32_t read_at_most(struct cursor *cursor, uint32_t most)
{
    uint64_t value = cursor_uleb(cursor);
    cursor->failed |= value > most;
    return cursor->failed ? 0 : (uint32_t)value;
}

static place_t read_place(struct cursor *cursor)
{
    uint32_t object = read_at_most(cursor, PLACE_MAX_OBJECT);
    uint64_t address = cursor_uleb(cursor);
    cursor->failed |= address != place_address(address);
    return place_make(object, address);
}

static const uint8_t *read_bytes(struct cursor *cursor, size_t *size)
{
    uint64_t claimed = cursor_uleb(cursor);
    const uint8_t *bytes = cursor_bytes(cursor, claimed);
    *size = bytes ? (size_t)claimed : 0;
    return bytes;
}

/* Step RECORDS past the next one with TAG.  Other tags, known or not, are passed over.  */
static bool next_record(struct cursor *records, enum companion_tag tag, struct cursor *record,
                        struct parse_error *error)
{
    error->cause = NULL;
    while (cursor_left(records)) {
        size_t start = records->offset;
        uint64_t found = cursor_uleb(records);
        *record = cursor_take(records, cursor_u64(records));
        if (records->failed)
            return parse_fail(error, start, "record is cut short");
        if (found == tag)
            return true;
    }
    return false;
}

/* Read a list of counts, of which this release knows the first KNOWN.  */
static void read_counts(struct cursor *record, uint64_t *counts, uint32_t known)
{
    uint32_t kinds = read_at_most(record, UINT8_MAX);
    for (uint32_t kind = 0; kind < kinds; kind++) {
        uint64_t count = cursor_uleb(record);
        if (kind < known)
            counts[kind] = count;
    }
}

static struct companion_ticks read_ticks(struct cursor *record)
{
    struct companion_ticks ticks = {.known = true, .user_ns = cursor_uleb(record)};
    ticks.system_ns = cursor_uleb(record);
    return ticks;
}

static void read_process(struct cursor *record, struct companion_process *process)
{
    process->pid = read_at_most(record, UINT32_MAX);
    process->rank = (int32_t)(read_at_most(record, (uint32_t)INT32_MAX + 1) - 1);
    process->host = cursor_string(record);
    process->clock = read_at_most(record, COMPANION_CLOCK_WALL);
    process->ending = read_at_most(record, ENDING_SIGNAL);
    process->signal = read_at_most(record, UINT32_MAX);
    process->requested_hz = read_at_most(record, UINT32_MAX);
    process->period_ns = cursor_uleb(record);
    process->cpu_ns = cursor_uleb(record);
    process->runtime_ns = cursor_uleb(record);
    process->startup_ns = cursor_uleb(record);
    process->elapsed_ns = cursor_uleb(record);
    read_counts(record, process->losses, LOSS_KINDS);
    if (cursor_left(record))
        process->job_size = read_at_most(record, UINT32_MAX);
    if (cursor_left(record)) {
        process->run = cursor_uleb(record);
        process->parent_pid = read_at_most(record, UINT32_MAX);
        process->start_ns = cursor_uleb(record);
        process->birth = cursor_uleb(record);
    }
    if (cursor_left(record))
        process->lifetime_cpu_ns = cursor_uleb(record);
    if (cursor_left(record)) {
        process->ticks = read_ticks(record);
        process->cpus.set = read_bytes(record, &process->cpus.set_size);
        process->cpus.quota = cursor_uleb(record);
        process->cpus.cgroup = cursor_uleb(record);
    }
}

/* Read PROCESS's timeline, if there is one among the RECORDS before the first thread's.  */
static bool read_process_timeline(struct cursor records, struct companion_process *process,
                                  struct parse_error *error)
{
    while (cursor_left(&records) && !process->timeline.known) {
        uint64_t tag = cursor_uleb(&records);
        struct cursor record = cursor_take(&records, cursor_u64(&records));
        if (records.failed || tag == TAG_THREAD)
            break;
        if (tag == TAG_TIMELINE)
            timeline_read_head(&record, &process->timeline);
        if (record.failed)
            return parse_fail(error, record.offset, "timeline record is damaged");
    }
    return true;
}

bool companion_reader_init(struct companion_reader *reader, struct companion_image image,
                           struct parse_error *error)
{
    *reader = (struct companion_reader){.process.host = ""};
    struct cursor records = cursor_make(image.data, image.size, 8, false);
    struct cursor record;
    cursor_seek(&records, HEADER_SIZE);
    if (!next_record(&records, TAG_PROCESS, &record, error))
        return !error->cause && parse_fail(error, PARSE_NO_OFFSET, "there is no process record");
    read_process(&record, &reader->process);
    if (record.failed)
        return parse_fail(error, record.offset, "process record is damaged");
    reader->records = reader->objects = reader->threads = records;
    return read_process_timeline(records, &reader->process, error);
}

void companion_reader_fini(struct companion_reader *reader)
{
    buffer_fini(&reader->arcs);
    buffer_fini(&reader->nodes);
    buffer_fini(&reader->blames);
}

bool companion_next_object(struct companion_reader *reader, struct companion_object *object,
                           struct parse_error *error)
{
    struct cursor record;
    if (!next_record(&reader->objects, TAG_OBJECT, &record, error))
        return false;
    object->number = read_at_most(&record, PLACE_MAX_OBJECT);
    object->path = cursor_string(&record);
    object->build_id = read_bytes(&record, &object->build_id_size);
    object->load_bias = cursor_uleb(&record);
    object->low = cursor_uleb(&record);
    object->high = cursor_uleb(&record);
    object->image = read_bytes(&record, &object->image_size);
    object->digest = cursor_left(&record) ? cursor_uleb(&record) : 0;
    return (!record.failed && object->number) ||
           parse_fail(error, record.offset, "object record is damaged");
}

struct companion_object companion_executable(const struct companion_reader *reader)
{
    struct companion_reader copy = {.objects = reader->records};
    struct companion_object object;
    struct parse_error error;
    while (companion_next_object(&copy, &object, &error))
        if (object.number == PLACE_EXECUTABLE)
            return object;
    return (struct companion_object){.path = ""};
}

struct companion_image companion_other_records(const struct companion_reader *reader)
{
    const struct cursor *records = &reader->records;
    return (struct companion_image){records->data + records->offset, cursor_left(records)};
}

/* Read a count, and make STORE that many zeroed items of SIZE bytes.  In the file each takes
 * LEAST_SIZE or more.  */
static size_t read_count(struct cursor *record, struct buffer *store, size_t size,
                         size_t least_size)
{
    uint64_t count = cursor_uleb(record);
    record->failed |= count > cursor_left(record) / least_size || count > SIZE_MAX / size;
    buffer_truncate(store, 0);
    return !record->failed && count && buffer_extend(store, (size_t)count * size) ? (size_t)count
                                                                                  : 0;
}

static void read_nodes(struct cursor *record, struct buffer *store, struct companion_thread *thread)
{
    thread->node_count = read_count(record, store, sizeof *thread->nodes, LEAST_ITEM_SIZE);
    struct companion_node *nodes = (struct companion_node *)store->data;
    thread->nodes = nodes;
    for (size_t i = 0; i < thread->node_count; i++) {
        nodes[i].parent = read_at_most(record, (uint32_t)i);
        nodes[i].kind = (uint8_t)read_at_most(record, NODE_CUT);
        nodes[i].place = read_place(record);
        nodes[i].samples = cursor_uleb(record);
        nodes[i].ns = cursor_uleb(record);
    }
}

static void read_arcs(struct cursor *record, struct buffer *store, struct companion_thread *thread)
{
    thread->arc_count = read_count(record, store, sizeof *thread->arcs, LEAST_ITEM_SIZE);
    struct companion_arc *arcs = (struct companion_arc *)store->data;
    thread->arcs = arcs;
    for (size_t i = 0; i < thread->arc_count; i++) {
        arcs[i].count = cursor_uleb(record);
        arcs[i].from = read_place(record);
        arcs[i].self = read_place(record);
        arcs[i].site = read_place(record);
        arcs[i].context = arcs[i].site ? read_place(record) : 0;
    }
}

static void read_node_flags(struct cursor *record, struct buffer *store, size_t node_count)
{
    struct companion_node *nodes = (struct companion_node *)store->data;
    for (uint32_t left = read_at_most(record, (uint32_t)node_count); left; left--) {
        uint32_t number = read_at_most(record, (uint32_t)node_count);
        record->failed |= !number;
        if (number)
            nodes[number - 1].flags = (uint8_t)cursor_uleb(record);
    }
}

static void read_sampling(struct cursor *record, struct companion_sampling *sampling)
{
    sampling->tick_ns = read_at_most(record, UINT32_MAX);
    sampling->refusal = cursor_uleb(record);
    read_counts(record, sampling->counts, SAMPLING_COUNTS);
}

static void read_lock_uses(struct cursor *record, struct companion_reader *reader,
                           struct companion_thread *thread)
{
    struct companion_node *nodes = (struct companion_node *)reader->nodes.data;
    uint32_t node_count = (uint32_t)thread->node_count;
    for (uint32_t left = read_at_most(record, node_count); left; left--) {
        uint32_t number = read_at_most(record, node_count);
        record->failed |= !number;
        if (number)
            nodes[number - 1].lock = (uint16_t)read_at_most(record, UINT16_MAX);
    }
    thread->blame_count =
        read_count(record, &reader->blames, sizeof *thread->blames, LEAST_BLAME_SIZE);
    record->failed |= reader->blames.failed;
    struct companion_blame *blames = (struct companion_blame *)reader->blames.data;
    thread->blames = blames;
    for (size_t i = 0; i < thread->blame_count; i++) {
        blames[i].node = read_at_most(record, node_count);
        blames[i].lock = read_at_most(record, UINT16_MAX);
        blames[i].ns = cursor_uleb(record);
        blames[i].samples = cursor_uleb(record);
    }
}

/* Read the records that add to THREAD: those between its own and the next thread's.  */
static bool read_additions(struct companion_reader *reader, struct companion_thread *thread,
                           struct parse_error *error)
{
    for (struct cursor records = reader->threads; cursor_left(&records);) {
        uint64_t tag = cursor_uleb(&records);
        struct cursor record = cursor_take(&records, cursor_u64(&records));
        /* next_record reports one that is cut short.  */
        if (records.failed || tag == TAG_THREAD)
            break;
        if (tag == TAG_NODE_FLAGS)
            read_node_flags(&record, &reader->nodes, thread->node_count);
        else if (tag == TAG_SAMPLING)
            read_sampling(&record, &thread->sampling);
        else if (tag == TAG_TIMELINE)
            timeline_read_head(&record, &thread->timeline);
        else if (tag == TAG_LOCK_USES)
            read_lock_uses(&record, reader, thread);
        if (record.failed)
            return parse_fail(error, record.offset, "thread record is damaged");
    }
    return true;
}

bool companion_next_thread(struct companion_reader *reader, struct companion_thread *thread,
                           struct parse_error *error)
{
    struct cursor record;
    if (!next_record(&reader->threads, TAG_THREAD, &record, error))
        return false;
    *thread = (struct companion_thread){.tid = read_at_most(&record, UINT32_MAX)};
    thread->threads = cursor_uleb(&record);
    const char *name = cursor_string(&record);
    for (size_t i = 0; name[i] && i + 1 < sizeof thread->name; i++)
        thread->name[i] = name[i];
    thread->start = read_place(&record);
    thread->cpu_ns = cursor_uleb(&record);
    thread->handler_ns = cursor_uleb(&record);
    thread->elapsed_ns = cursor_uleb(&record);
    read_nodes(&record, &reader->nodes, thread);
    if (!reader->skips_arcs) {
        read_arcs(&record, &reader->arcs, thread);
        if (cursor_left(&record))
            thread->ticks = read_ticks(&record);
    }
    if (reader->nodes.failed || reader->arcs.failed)
        return parse_fail(error, PARSE_NO_OFFSET, "out of memory");
    if (record.failed)
        return parse_fail(error, record.offset, "thread record is damaged");
    return read_additions(reader, thread, error);
}

bool companion_read_locks(const struct companion_reader *reader, struct buffer *locks,
                          struct parse_error *error)
{
    struct cursor records = reader->records, record;
    if (!next_record(&records, TAG_LOCKS, &record, error))
        return !error->cause;
    size_t count = read_count(&record, locks, sizeof(struct companion_lock), LEAST_ITEM_SIZE);
    struct companion_lock *items = (struct companion_lock *)locks->data;
    for (size_t i = 0; i < count; i++) {
        uint64_t kind = cursor_uleb(&record);
        items[i].kind = kind <= FUTEX_RWLOCK ? (uint32_t)kind : FUTEX_UNKNOWN;
        items[i].address = cursor_uleb(&record);
        items[i].first = read_place(&record);
        items[i].last = read_place(&record);
    }
    if (locks->failed)
        return parse_fail(error, PARSE_NO_OFFSET, "out of memory");
    return !record.failed || parse_fail(error, record.offset, "locks record is damaged");
}
