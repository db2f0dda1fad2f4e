#include "gmonfmt/companion/companion.h"

#include "gmonfmt/base/cursor.h"
#include "gmonfmt/companion/companion_wire.h"
#include "gmonfmt/companion/timeline.h"

#include <string.h>

static void store_u64(uint8_t *bytes, uint64_t value)
{
    for (size_t i = 0; i < sizeof value; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

enum {
    LONGEST_NUMBER = 10,
    LONGEST_PLACE = 2 * LONGEST_NUMBER
};

/* Both return the end of what they stored.  */
static uint8_t *store_number(uint8_t *bytes, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        *bytes++ = (uint8_t)(value | 0x80);
    *bytes = (uint8_t)value;
    return bytes + 1;
}

static uint8_t *store_place(uint8_t *bytes, place_t place)
{
    return store_number(store_number(bytes, place_object(place)), place_address(place));
}

static void put_number(struct buffer *out, uint64_t value)
{
    uint8_t bytes[LONGEST_NUMBER];
    buffer_append(out, bytes, (size_t)(store_number(bytes, value) - bytes));
}

static void put_place(struct buffer *out, place_t place)
{
    uint8_t bytes[LONGEST_PLACE];
    buffer_append(out, bytes, (size_t)(store_place(bytes, place) - bytes));
}

static void put_signed(struct buffer *out, int64_t value)
{
    for (bool more = true; more; value >>= 7) {
        more = value < -0x40 || value > 0x3f;
        uint8_t *byte = buffer_extend(out, 1);
        if (byte)
            *byte = (uint8_t)((value & 0x7f) | (more ? 0x80 : 0));
    }
}

static void put_string(struct buffer *out, const char *string)
{
    buffer_append(out, string ? string : "", string ? strlen(string) + 1 : 1);
}

static void put_bytes(struct buffer *out, const uint8_t *bytes, size_t size)
{
    put_number(out, size);
    buffer_append(out, bytes, size);
}

/* Returns the offset of the record's contents, for end_record.  */
static size_t begin_record(struct buffer *out, enum companion_tag tag)
{
    put_number(out, tag);
    buffer_extend(out, sizeof(uint64_t));
    return out->size;
}

static void end_record(struct buffer *out, size_t start)
{
    if (!out->failed)
        store_u64(out->data + start - sizeof(uint64_t), out->size - start);
}

static void put_ticks(struct buffer *out, struct companion_ticks ticks)
{
    put_number(out, ticks.user_ns);
    put_number(out, ticks.system_ns);
}

void companion_begin(struct buffer *out, const struct companion_process *process)
{
    uint8_t *header = buffer_extend(out, HEADER_SIZE);
    if (!header)
        return;
    memcpy(header, (const uint8_t *)COMPANION_MAGIC, COMPANION_MAGIC_SIZE);
    store_u64(header + HEADER_VERSION, COMPANION_VERSION);

    size_t start = begin_record(out, TAG_PROCESS);
    put_number(out, process->pid);
    put_number(out, (uint32_t)process->rank + 1);
    put_string(out, process->host);
    put_number(out, process->clock);
    put_number(out, process->ending);
    put_number(out, process->signal);
    put_number(out, process->requested_hz);
    put_number(out, process->period_ns);
    put_number(out, process->cpu_ns);
    put_number(out, process->runtime_ns);
    put_number(out, process->startup_ns);
    put_number(out, process->elapsed_ns);
    put_number(out, LOSS_KINDS);
    for (size_t i = 0; i < LOSS_KINDS; i++)
        put_number(out, process->losses[i]);
    put_number(out, process->job_size);
    put_number(out, process->run);
    put_number(out, process->parent_pid);
    put_number(out, process->start_ns);
    put_number(out, process->birth);
    put_number(out, process->lifetime_cpu_ns);
    if (process->ticks.known) {
        put_ticks(out, process->ticks);
        put_bytes(out, process->cpus.set, process->cpus.set_size);
        put_number(out, process->cpus.quota);
        put_number(out, process->cpus.cgroup);
    }
    end_record(out, start);
}

void companion_put_object(struct buffer *out, const struct companion_object *object)
{
    size_t start = begin_record(out, TAG_OBJECT);
    put_number(out, object->number);
    put_string(out, object->path);
    put_bytes(out, object->build_id, object->build_id_size);
    put_number(out, object->load_bias);
    put_number(out, object->low);
    put_number(out, object->high);
    put_bytes(out, object->image, object->image_size);
    if (object->digest)
        put_number(out, object->digest);
    end_record(out, start);
}

static void put_arc(struct buffer *out, const struct companion_arc *arc)
{
    uint8_t bytes[LONGEST_NUMBER + 4 * LONGEST_PLACE];
    uint8_t *end = store_number(bytes, arc->count);
    end = store_place(end, arc->from);
    end = store_place(end, arc->self);
    end = store_place(end, arc->site);
    if (arc->site)
        end = store_place(end, arc->context);
    buffer_append(out, bytes, (size_t)(end - bytes));
}

static void put_node(struct buffer *out, const struct companion_node *node)
{
    put_number(out, node->parent);
    put_number(out, node->kind);
    put_place(out, node->place);
    put_number(out, node->samples);
    put_number(out, node->ns);
}

static void put_node_flags(struct buffer *out, const struct companion_thread *thread)
{
    size_t flagged = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        flagged += thread->nodes[i].flags != 0;
    if (!flagged)
        return;
    size_t start = begin_record(out, TAG_NODE_FLAGS);
    put_number(out, flagged);
    for (size_t i = 0; i < thread->node_count; i++) {
        if (thread->nodes[i].flags) {
            put_number(out, i + 1);
            put_number(out, thread->nodes[i].flags);
        }
    }
    end_record(out, start);
}

static void put_sampling(struct buffer *out, const struct companion_sampling *sampling)
{
    if (!sampling->tick_ns)
        return;
    size_t start = begin_record(out, TAG_SAMPLING);
    put_number(out, sampling->tick_ns);
    put_number(out, sampling->refusal);
    put_number(out, SAMPLING_COUNTS);
    for (size_t i = 0; i < SAMPLING_COUNTS; i++)
        put_number(out, sampling->counts[i]);
    end_record(out, start);
}

static void put_lock_uses(struct buffer *out, const struct companion_thread *thread)
{
    size_t waits = 0;
    for (size_t i = 0; i < thread->node_count; i++)
        waits += thread->nodes[i].lock != 0;
    if (!waits && !thread->blame_count)
        return;
    size_t start = begin_record(out, TAG_LOCK_USES);
    put_number(out, waits);
    for (size_t i = 0; i < thread->node_count; i++) {
        if (thread->nodes[i].lock) {
            put_number(out, i + 1);
            put_number(out, thread->nodes[i].lock);
        }
    }
    put_number(out, thread->blame_count);
    for (size_t i = 0; i < thread->blame_count; i++) {
        put_number(out, thread->blames[i].node);
        put_number(out, thread->blames[i].lock);
        put_number(out, thread->blames[i].ns);
        put_number(out, thread->blames[i].samples);
    }
    end_record(out, start);
}

void companion_put_thread(struct buffer *out, const struct companion_thread *thread)
{
    size_t start = begin_record(out, TAG_THREAD);
    put_number(out, thread->tid);
    put_number(out, thread->threads);
    put_string(out, thread->name);
    put_place(out, thread->start);
    put_number(out, thread->cpu_ns);
    put_number(out, thread->handler_ns);
    put_number(out, thread->elapsed_ns);
    put_number(out, thread->node_count);
    for (size_t i = 0; i < thread->node_count; i++)
        put_node(out, &thread->nodes[i]);
    put_number(out, thread->arc_count);
    for (size_t i = 0; i < thread->arc_count; i++)
        put_arc(out, &thread->arcs[i]);
    if (thread->ticks.known)
        put_ticks(out, thread->ticks);
    end_record(out, start);
    put_node_flags(out, thread);
    put_sampling(out, &thread->sampling);
    put_lock_uses(out, thread);
}

void companion_put_locks(struct buffer *out, const struct companion_lock *locks, size_t count)
{
    if (!count)
        return;
    size_t start = begin_record(out, TAG_LOCKS);
    put_number(out, count);
    for (size_t i = 0; i < count; i++) {
        put_number(out, locks[i].kind);
        put_number(out, locks[i].address);
        put_place(out, locks[i].first);
        put_place(out, locks[i].last);
    }
    end_record(out, start);
}

struct timeline_writer companion_begin_timeline(struct buffer *out,
                                                const struct companion_timeline *timeline)
{
    size_t start = begin_record(out, TAG_TIMELINE);
    put_number(out, timeline->start_us);
    put_number(out, timeline->end_us);
    put_number(out, timeline->grid_us);
    put_number(out, timeline->thinned_us);
    return (struct timeline_writer){out, start, timeline->end_us};
}

void companion_put_entry(struct timeline_writer *writer, const struct companion_entry *entry)
{
    put_number(writer->out, entry->node);
    put_signed(writer->out, (int64_t)(writer->last_us - entry->end_us));
    put_number(writer->out, entry->end_us - entry->start_us);
    put_number(writer->out, entry->samples);
    put_number(writer->out, entry->ns);
    writer->last_us = entry->end_us;
}

void companion_end_timeline(struct timeline_writer *writer)
{
    put_number(writer->out, 0);
    end_record(writer->out, writer->start);
}

static void seal(uint8_t *image, size_t size)
{
    store_u64(image + HEADER_CHECKSUM,
              companion_checksum(image + HEADER_IMAGE_SIZE, size - HEADER_IMAGE_SIZE));
}

void companion_finish(struct buffer *out, const uint8_t *gmon, size_t gmon_size)
{
    if (out->failed)
        return;
    store_u64(out->data + HEADER_IMAGE_SIZE, out->size);
    store_u64(out->data + HEADER_GMON_SIZE, gmon_size);
    store_u64(out->data + HEADER_GMON_CHECKSUM, companion_checksum(gmon, gmon_size));
    seal(out->data, out->size);
}

void companion_append_tied(struct buffer *out, struct companion_image images)
{
    size_t start = out->size;
    if (images.size)
        buffer_append(out, images.data, images.size);
    while (!out->failed && start < out->size) {
        uint8_t *image = out->data + start;
        struct cursor header = cursor_make(image + HEADER_IMAGE_SIZE, sizeof(uint64_t), 8, false);
        size_t size = (size_t)cursor_u64(&header);
        memcpy(image + HEADER_GMON_SIZE, out->data + HEADER_GMON_SIZE, HEADER_TIE_SIZE);
        seal(image, size);
        start += size;
    }
}
