/* Puts the processes and threads in order, links each process to its parent, and labels them.  */
#include "reporter/load/loader.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static int by_rank(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    int order = COMPARE(a->rank, b->rank);
    return order ? order : COMPARE(a->process, b->process);
}

/* Thread IDs rise from the process's own, and wrap around.  */
static int by_creation(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    int order = COMPARE(a->process, b->process);
    if (!order)
        order = COMPARE(!a->tid, !b->tid);
    return order ? order : COMPARE(a->tid - a->pid, b->tid - b->pid);
}

static int by_start(const void *left, const void *right)
{
    const struct part *a = *(struct part *const *)left, *b = *(struct part *const *)right;
    int order = COMPARE(a->origin.start_ns, b->origin.start_ns);
    return order ? order : COMPARE(a, b);
}

/* Programs of one name from different directories go by their paths.  */
static void name_programs(struct profile *profile)
{
    struct string_set names = {0};
    uint32_t *uses = xcalloc(profile->object_count, sizeof *uses);
    for (size_t i = 0; i < profile->object_count; i++) {
        if (profile->objects[i].is_program) {
            uses[string_set_add(&names, profile->objects[i].name)]++;
            profile->program_count++;
        }
    }
    for (size_t i = 0; i < profile->object_count; i++) {
        struct object *object = &profile->objects[i];
        if (object->is_program && object->ran_as && uses[string_set_add(&names, object->name)] > 1)
            object->name = object->ran_as;
    }
    for (size_t i = FUNCTION_FIRST_REAL; i < profile->function_count; i++) {
        struct function *function = &profile->functions[i];
        const struct object *object = &profile->objects[function->object];
        if (function->is_unnamed && object->is_program)
            function->name = function->symbol =
                string_set_take(&profile->strings, xformat("<%s>", object->name));
    }
    free(uses);
    string_set_fini(&names);
}

/* Process IDs are used again, so an ID means the process that had it last when another began.
   Since a parent is always the earlier, the links form no cycle.  */
static void link_processes(struct profile *profile)
{
    struct part *const all = profile->processes, *whole = &profile->whole;
    struct part **order = xcalloc(profile->process_count, sizeof *order);
    for (size_t i = 0; i < profile->process_count; i++)
        order[i] = &all[i];
    array_sort(order, profile->process_count, sizeof *order, by_start);

    struct string_set hosts = {0};
    struct map runs = {0}, latest = {0};
    for (size_t i = 0; i < profile->process_count; i++) {
        struct part *process = order[i];
        struct origin *origin = &process->origin;
        *map_at(&runs, origin->run, 0) = true;
        if (!origin->run)
            continue;
        uint32_t host = string_set_add(&hosts, process->host);
        uint32_t last = map_get(&latest, origin->run, map_pair(host, process->pid));
        struct origin *before = last ? &all[last - 1].origin : NULL;
        if (last && before->birth == origin->birth && before->start_ns < origin->start_ns) {
            origin->parent = before->parent;
            before->ends_in_exec = true;
            profile->exec_count++;
            /* The thread that called exec goes on.  */
            whole->thread_count -= process->thread_count && all[last - 1].thread_count;
        } else if (origin->parent_pid) {
            origin->parent = map_get(&latest, origin->run, map_pair(host, origin->parent_pid));
        }
        origin->depth = origin->parent ? all[origin->parent - 1].origin.depth + 1 : 0;
        *map_at(&latest, origin->run, map_pair(host, process->pid)) = process->process + 1;
    }
    profile->run_count = runs.count;
    profile->host_count = hosts.count;
    map_fini(&latest);
    map_fini(&runs);
    string_set_fini(&hosts);
    free(order);
}

static char *process_label(const struct profile *profile, size_t index)
{
    const struct part *process = &profile->processes[index];
    const char *program = profile->objects[process->program].name;
    bool named = profile->program_count > 1;
    if (process->rank < 0)
        return named ? xformat("%s (pid %" PRIu32 ")", program, process->pid)
                     : xformat("pid %" PRIu32, process->pid);
    if ((index > 0 && process[-1].rank == process->rank) ||
        (index + 1 < profile->process_count && process[1].rank == process->rank))
        return named ? xformat("%s (rank %" PRId32 ", pid %" PRIu32 ")", program, process->rank,
                               process->pid)
                     : xformat("rank %" PRId32 " (pid %" PRIu32 ")", process->rank, process->pid);
    return named ? xformat("%s (rank %" PRId32 ")", program, process->rank)
                 : xformat("rank %" PRId32, process->rank);
}

/* A thread that has no name of its own has its program's, cut to what the kernel keeps.  */
static const char *thread_name(const struct profile *profile, const struct part *thread)
{
    const size_t longest_name = 15;
    const char *program = text_base_name(profile->processes[thread->process].executable);
    bool is_unnamed = strncmp(thread->name, program, longest_name) == 0;
    return is_unnamed && thread->role.hides_behind_start ? thread->role.name : thread->name;
}

static char *thread_label(const struct profile *profile, const struct part *thread)
{
    const char *owner = profile->process_count > 1 ? profile->processes[thread->process].label : "";
    const char *of = *owner ? " of " : "", *name = thread_name(profile, thread);
    if (!thread->tid)
        return xformat("%" PRIu64 " threads %s%s%s", thread->thread_count, name, of, owner);
    return xformat("%s (%" PRIu32 ")%s%s", name, thread->tid, of, owner);
}

void loader_arrange_parts(struct profile *profile)
{
    name_programs(profile);
    array_sort(profile->processes, profile->process_count, sizeof *profile->processes, by_rank);
    uint32_t *moved_to = xcalloc(profile->process_count, sizeof *moved_to);
    for (uint32_t i = 0; i < profile->process_count; i++) {
        struct part *process = &profile->processes[i];
        moved_to[process->process] = i;
        process->process = i;
        if (!process->label)
            process->label = string_set_take(&profile->strings, process_label(profile, i));
    }
    for (size_t i = 0; i < profile->thread_count; i++) {
        struct part *thread = &profile->threads[i];
        thread->process = moved_to[thread->process];
        thread->label = string_set_take(&profile->strings, thread_label(profile, thread));
    }
    free(moved_to);
    array_sort(profile->threads, profile->thread_count, sizeof *profile->threads, by_creation);
    link_processes(profile);
    profile->whole.elapsed_seconds = loader_elapsed_seconds(profile);
}
