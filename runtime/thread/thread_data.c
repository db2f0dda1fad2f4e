#include "runtime/thread/thread_data.h"

#include "runtime/base/state.h"
#include "runtime/objects/objects.h"

#include <string.h>

/* The context of an arc's first call stands for all: later ones are more likely to be stale.  */
static const struct row_shape call_shape = {offsetof(struct companion_arc, context),
                                            sizeof(struct companion_arc)};

static const struct companion_arc *calls_of(const struct thread_data *data)
{
    return (const struct companion_arc *)data->calls.bytes.data;
}

static void add_calls(struct thread_data *data, const struct companion_arc *arc)
{
    struct hash_table *calls = &data->calls;
    uint32_t number = hash_table_find(calls, call_shape, arc, true);
    if (!number) {
        state_lose(LOSS_CALLS, arc->count);
        return;
    }
    struct companion_arc *row = (struct companion_arc *)calls->bytes.data + (number - 1);
    if (!row->count)
        row->context = arc->context;
    row->count += arc->count;
}

static place_t place_of(uintptr_t address)
{
    address = arch_code_address(address);
    if (!address || state_is_runtime_code(address))
        return 0;
    place_t place = objects_place(address);
    if (place_object(place) != PLACE_NO_OBJECT)
        return place;
    objects_discover();
    return objects_place(address);
}

void thread_data_add_arc(void *data, const struct raw_arc *raw)
{
    struct companion_arc arc = {.from = place_of(raw->from), .count = raw->count};
    if (raw->function) {
        arc.self = place_of(raw->function);
        arc.site = place_of(raw->site);
        arc.context = place_of(raw->context);
    } else {
        arc.self = place_of(raw->site);
    }
    add_calls(data, &arc);
}

void thread_data_expect_arcs(struct thread_data *data, size_t count)
{
    hash_table_reserve(&data->calls, call_shape, count);
}

uint64_t thread_data_count_calls(const struct thread_data *data)
{
    uint64_t calls = 0;
    for (uint32_t i = 0; i < data->calls.count; i++)
        calls += calls_of(data)[i].count;
    return calls;
}

void thread_data_merge(struct thread_data *into, struct thread_data *from)
{
    for (uint32_t i = 0; i < from->calls.count; i++)
        add_calls(into, &calls_of(from)[i]);
    stack_tree_merge(&into->stacks, &from->stacks);
    sampling_add(&into->sampling, &from->sampling);
}

void thread_data_write(struct thread_data *data, struct companion_thread record, struct buffer *out)
{
    struct stack_tree *stacks = &data->stacks;
    stack_tree_claim(stacks);
    record.arcs = calls_of(data);
    record.arc_count = data->calls.count;
    record.nodes = (const struct companion_node *)stacks->nodes.bytes.data;
    record.node_count = stacks->nodes.count;
    record.blames = holds_blames(&stacks->holds);
    record.blame_count = stacks->holds.blames.count;
    record.handler_ns = stacks->handler_ns;
    record.sampling = data->sampling;
    if (record.cpu_ns || record.arc_count || record.node_count) {
        companion_put_thread(out, &record);
        if (record.timeline.known)
            timeline_write(&stacks->timeline, &record.timeline, out);
    }
    stack_tree_release(stacks);
}

void thread_data_clear(struct thread_data *data)
{
    hash_table_clear(&data->calls);
    stack_tree_claim(&data->stacks);
    stack_tree_clear(&data->stacks);
    memset(data->sampling.counts, 0, sizeof data->sampling.counts);
    stack_tree_release(&data->stacks);
}

void thread_data_after_fork(struct thread_data *data)
{
    *data = (struct thread_data){0};
}

void thread_data_fini(struct thread_data *data)
{
    hash_table_fini(&data->calls);
    stack_tree_fini(&data->stacks);
    data->sampling = (struct companion_sampling){0};
}
