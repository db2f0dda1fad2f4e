/* One process, from its companion image.  */
#include "reporter/load/load_locks.h"
#include "reporter/load/load_timeline.h"
#include "reporter/load/lock_step.h"
#include "reporter/util/diag.h"

#include <stdlib.h>
#include <string.h>

static const char remedy[] = "run the program again";

/* Whether to load a process that ran OBJECT, which is not the executable that was named.  It is
   loaded if another process of its RUN ran that one.  */
static enum load_result admit_other(struct loader *loader, const struct companion_object *object,
                                    uint64_t run, const char *path, bool excusable)
{
    const struct profile *profile = loader->profile;
    if (run && !loader->surveyed) {
        loader->surveyed = true;
        if (!wanted_runs_init(&loader->wanted_runs, loader->files, profile->executable))
            return LOAD_FAILED;
    }
    /* -s adds up gmon.out files, which hold the addresses of one executable each.  */
    if (map_get(&loader->wanted_runs.runs, run, profile->options->sum ? 1 + loader->file : 0))
        return LOAD_DONE;
    if (excusable)
        return LOAD_OTHER_PROGRAM;
    diag("%s: rebuilt, or not the program that wrote %s: %s; run it again, or name the "
         "build that ran as %s",
         profile->executable, path, build_mismatch(&loader_executable(loader)->file.elf, object),
         loader->wanted_runs.namesake ? loader->wanted_runs.namesake : object->path);
    return LOAD_FAILED;
}

static enum load_result map_objects(struct run *run, struct companion_reader *reader,
                                    const char *path, bool excusable)
{
    struct loader *loader = run->loader;
    struct profile *profile = loader->profile;
    struct companion_object object;
    struct parse_error error;
    *map_at(&run->objects, PLACE_EXECUTABLE, 0) = OBJECT_EXECUTABLE;
    while (companion_next_object(reader, &object, &error)) {
        if (object.number > run->last_object)
            run->last_object = object.number;
        bool is_program = object.number == PLACE_EXECUTABLE;
        bool is_named = is_program && modules_is_named(&loader->modules, &object);
        enum load_result result =
            is_program && !is_named
                ? admit_other(loader, &object, reader->process.run, path, excusable)
                : LOAD_DONE;
        if (result != LOAD_DONE)
            return result;
        uint32_t index =
            is_named ? OBJECT_EXECUTABLE : modules_add(&loader->modules, &object)->object;
        *map_at(&run->objects, object.number, 0) = index;
        if (!is_program)
            continue;
        run->executable = string_set_keep(&profile->strings, object.path);
        profile->objects[index].is_program = true;
        if (!profile->objects[index].ran_as)
            profile->objects[index].ran_as = run->executable;
    }
    bool ok = !error.cause && companion_read_locks(reader, &run->locks, &error);
    return ok || input_fail(path, &error, remedy) ? LOAD_DONE : LOAD_FAILED;
}

static void charge_unsampled(struct run *run, struct part *part, struct record *record,
                             struct cost cost)
{
    if (cost_is_zero(cost))
        return;
    uint32_t frame = record_frame(record, 0, FUNCTION_UNSAMPLED);
    record_charge(record, frame, cost);
    load_timeline_spread(run, part, frame, cost);
    cost_add(&part->cost, cost);
}

/* A thread's time off the CPU that no look at it stands for, such as after the last.  */
static double unseen_waiting(const struct profile *profile, const struct cut_thread *cut)
{
    const struct companion_thread *whole = cut->whole;
    if (profile->clock != COMPANION_CLOCK_WALL || !whole->ticks.known)
        return 0;
    double elapsed = seconds_of(whole->elapsed_ns), rest = elapsed - seconds_of(whole->cpu_ns);
    for (size_t i = 0; i < whole->node_count; i++)
        rest -= whole->nodes[i].kind == NODE_WAITING ? seconds_of(whole->nodes[i].ns) : 0;
    return rest > 0 ? rest * seconds_of(cut->thread.elapsed_ns) / elapsed : 0;
}

static uint32_t start_function(struct run *run, place_t start)
{
    struct loader *loader = run->loader;
    struct module *module = run_module(run, start);
    if (module->object == OBJECT_NONE)
        return FUNCTION_ROOT;
    uint32_t location =
        resolve_symbol(&loader->resolver, module, module_find(module, place_address(start)));
    return loader_function(loader, location);
}

static void add_weights(struct profile *profile, const struct companion_thread *thread,
                        const uint64_t *node_ns)
{
    for (size_t i = 0; i < thread->node_count; i++) {
        if (thread->nodes[i].samples && thread->nodes[i].kind != NODE_OVERHEAD) {
            double seconds = seconds_of(node_ns[i]);
            profile->weights += seconds;
            profile->squared_weights += seconds * seconds / (double)thread->nodes[i].samples;
        }
    }
}

/* Send entries to the finest part that is kept: THREAD, if any, its PROCESS or the whole.  */
static void choose_timeline(struct run *run, struct part *process, struct part *thread)
{
    struct loader *loader = run->loader;
    struct part *part = loader->flags & LOAD_THREADS     ? thread
                        : loader->flags & LOAD_PROCESSES ? process
                                                         : &loader->profile->whole;
    run->timeline = part && loader->flags & LOAD_TIMELINE ? &part->timeline : NULL;
}

static void add_thread(struct run *run, struct part *process, const struct cut_thread *cut)
{
    const struct companion_thread *thread = &cut->thread;
    struct loader *loader = run->loader;
    struct profile *profile = loader->profile;
    struct part part = {.host = process->host,
                        .pid = process->pid,
                        .tid = thread->tid,
                        .rank = process->rank,
                        .process = process->process,
                        .program = process->program,
                        .thread_count = thread->threads,
                        .cpu_seconds = seconds_of(thread->cpu_ns),
                        .elapsed_seconds = seconds_of(thread->elapsed_ns),
                        .timeline = {.start = cut->start, .end = cut->end}};
    bool kept = loader->flags & LOAD_THREADS;
    struct record *record = kept ? &part.record : loader_record(loader, process);
    run_begin_thread(run, thread);
    choose_timeline(run, process, &part);
    load_timeline_stacks(run, &part, record, cut);
    part.overhead.running += seconds_of(thread->handler_ns);
    charge_unsampled(run, &part, record, (struct cost){.running = seconds_of(cut->unsampled_ns)});
    charge_unsampled(run, &part, record, (struct cost){.waiting = unseen_waiting(profile, cut)});
    if (!profile->is_stretch)
        part_split_cpu_time(&part, thread->ticks);
    choose_timeline(run, process, NULL);
    if (!profile->is_stretch)
        load_calls(run, record, thread);
    lock_step_judge(run, cut->whole, cut->node_ns, &part, process);
    part.unreliable_seconds *= cut->cpu_share;
    add_weights(profile, thread, cut->node_ns);

    cost_add(&process->cost, part.cost);
    cost_add(&process->overhead, part.overhead);
    process->thread_count += part.thread_count;
    process->cpu_seconds += part.cpu_seconds;
    process->user_seconds += part.user_seconds;
    process->system_seconds += part.system_seconds;
    process->unreliable_seconds += part.unreliable_seconds;
    if (!kept)
        return;
    record_seal(record);
    record_merge(loader_record(loader, process), record);
    part.name = string_set_keep(&profile->strings, thread->name);
    part.start_function = start_function(run, thread->start);
    part.start = part.start_function ? profile->functions[part.start_function].name : "";
    part.serial = loader->picks.threads_read - 1;
    *APPEND(profile->threads, profile->thread_count) = part;
}

/* The main thread goes first, since its stacks tell where OpenMP regions begin.  */
static bool add_threads(struct run *run, struct part *process, struct companion_image image,
                        struct weigher *weigher, struct parse_error *error)
{
    for (int pass = 0; pass < 2 && !error->cause; pass++) {
        struct companion_reader reader;
        struct companion_thread thread;
        bool ok = companion_reader_init(&reader, image, error);
        while (ok && companion_next_thread(&reader, &thread, error)) {
            if ((thread.tid == process->pid) != (pass == 0))
                continue;
            run->loader->picks.threads_read++;
            if (load_timeline_misses(run, &thread))
                continue;
            if (!picks_take(&run->loader->picks, &thread)) {
                load_unknown_holder(run, loader_record(run->loader, process), &thread);
                continue;
            }
            if (!weigh_thread(weigher, &thread))
                out_of_memory();
            run_sort_arcs(run, &thread);
            struct cut_thread cut;
            ok = cut_thread_init(&cut, run, process, &thread, weigher, error);
            if (ok)
                add_thread(run, process, &cut);
            cut_thread_fini(&cut);
        }
        companion_reader_fini(&reader);
    }
    return !error->cause;
}

static void add_facts(struct loader *loader, const struct companion_process *facts)
{
    struct profile *profile = loader->profile;
    profile->clock = facts->clock == COMPANION_CLOCK_WALL ? COMPANION_CLOCK_WALL : profile->clock;
    profile->sees_locks |= facts->clock == COMPANION_CLOCK_WALL && facts->ticks.known;
    if (seconds_of(facts->period_ns) > profile->period_seconds)
        profile->period_seconds = seconds_of(facts->period_ns);
    for (size_t i = 0; i < LOSS_KINDS; i++)
        profile->losses[i] += facts->losses[i];
    if (facts->job_size && (!loader->least_job_size || facts->job_size < loader->least_job_size))
        loader->least_job_size = facts->job_size;
    if (facts->job_size > loader->greatest_job_size)
        loader->greatest_job_size = facts->job_size;
    loader->snapshot_count += facts->ending == ENDING_SNAPSHOT;
    if (facts->ending == ENDING_SIGNAL) {
        loader->killed_count++;
        loader->last_signal = facts->signal;
    }
}

static bool add_process(struct run *run, const struct companion_process *facts,
                        struct companion_image image, const char *path)
{
    struct loader *loader = run->loader;
    struct profile *profile = loader->profile;
    if (profile->process_count > loader->plain_count &&
        (facts->clock == COMPANION_CLOCK_WALL) != (profile->clock == COMPANION_CLOCK_WALL))
        return diag_fail("%s: taken on another MCOUNTMT_CLOCK than the profiles before it, so "
                         "their seconds do not add up; report on each apart",
                         path);
    add_facts(loader, facts);

    struct part *process = loader_begin_process(loader);
    run->is_rank = facts->rank >= 0 && facts->job_size != 1;
    process->pid = facts->pid;
    process->program = map_get(&run->objects, PLACE_EXECUTABLE, 0);
    process->executable = run->executable;
    process->origin = (struct origin){.run = facts->run,
                                      .start_ns = facts->start_ns,
                                      .birth = facts->birth,
                                      .parent_pid = facts->parent_pid};
    process->rank = facts->rank < 0 ? -1 : facts->rank;
    process->host = string_set_keep(&profile->strings, facts->host);
    cpu_count_add(&loader->cpus, process, &facts->cpus);
    choose_timeline(run, process, NULL);

    struct weigher weigher;
    struct parse_error error = {0};
    bool ok = weigher_init(&weigher, image, &error) &&
              load_timeline_begin(run, process, facts, &error) &&
              add_threads(run, process, image, &weigher, &error);
    if (ok && !profile->options->threads.count) {
        process->overhead.running +=
            seconds_of(load_timeline_share(run, process, facts->runtime_ns));
        struct cost unseen = {.running =
                                  seconds_of(load_timeline_share(run, process, weigher.unseen_ns))};
        charge_unsampled(run, process, loader_record(loader, process), unseen);
        process->cpu_seconds = seconds_of(facts->cpu_ns);
        part_split_cpu_time(process, facts->ticks);
    }
    weigher_fini(&weigher);
    lock_step_judge_short(run, process);
    load_timeline_end(run, process);
    loader_end_process(loader, process);
    return ok || input_fail(path, &error, remedy);
}

enum load_result load_companion(struct loader *loader, const char *path,
                                struct companion_image image, bool excusable)
{
    struct run run = {.loader = loader, .image = image, .executable = loader->profile->executable};
    struct companion_reader reader;
    struct parse_error error;
    enum load_result result = LOAD_FAILED;
    if (companion_reader_init(&reader, image, &error))
        result = map_objects(&run, &reader, path, excusable);
    else
        input_fail(path, &error, remedy);
    if (result == LOAD_DONE && load_timeline_place(&run, &reader.process, path) &&
        !add_process(&run, &reader.process, image, path))
        result = LOAD_FAILED;
    companion_reader_fini(&reader);
    run_fini(&run);
    return result;
}
