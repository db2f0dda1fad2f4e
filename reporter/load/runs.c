#include "reporter/load/runs.h"

#include "reporter/input/input.h"
#include "reporter/load/module.h"
#include "reporter/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What an image says of itself.  Its strings last as long as its input.  */
struct heading {
    struct companion_process process;
    struct companion_object executable;
};

/* Damaged images are passed over here, and reported if they come to be loaded.  */
static bool next_heading(struct input *input, struct heading *heading)
{
    bool found = false;
    for (struct companion_image image; !found && input_next_image(input, &image);) {
        struct companion_reader reader;
        struct parse_error error;
        bool ok = companion_reader_init(&reader, image, &error);
        while (ok && !found && companion_next_object(&reader, &heading->executable, &error))
            found = heading->executable.number == PLACE_EXECUTABLE;
        heading->process = reader.process;
        companion_reader_fini(&reader);
    }
    return found;
}

static bool is_build_of(const struct mapped_elf *wanted, const struct heading *heading)
{
    return wanted->elf.data && !build_mismatch(&wanted->elf, &heading->executable);
}

static void replace(char **text, const char *new)
{
    free(*text);
    *text = xstrdup(new);
}

bool wanted_runs_init(struct wanted_runs *found, const struct input_list *files, const char *wanted)
{
    *found = (struct wanted_runs){0};
    struct mapped_elf file = {0};
    mapped_elf_init(&file, wanted);
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        struct input input;
        ok = input_init(&input, files->items[i].path);
        for (struct heading heading; ok && next_heading(&input, &heading);) {
            uint64_t run = heading.process.run;
            if (!run || map_get(&found->runs, run, 1 + i))
                continue;
            if (is_build_of(&file, &heading)) {
                *map_at(&found->runs, run, 0) = true;
                *map_at(&found->runs, run, 1 + i) = true;
            } else if (!strcmp(text_base_name(heading.executable.path), text_base_name(wanted))) {
                replace(&found->namesake, heading.executable.path);
            }
        }
        input_fini(&input);
    }
    mapped_elf_fini(&file);
    return ok;
}

void wanted_runs_fini(struct wanted_runs *found)
{
    map_fini(&found->runs);
    free(found->namesake);
}

struct found_run {
    uint64_t id; /* 0 for a gmon.out that records no run, or several */
    /* When it began.  But the run in gmon.out has the time at which that was written: a run that
       began before then has lost its own gmon.out to it, or never had one.  */
    uint64_t date_ns;
    bool has_wanted, has_ranks;
    /* Its first process, and the last of that process's images.  */
    uint64_t first_start_ns, last_start_ns;
    uint32_t first_pid;
    char *executable;
};

struct found_file {
    uint32_t run; /* 1 + an index into the survey's runs, or 0 */
    bool lacks_companion;
    uint64_t modified_ns;
};

struct survey {
    struct mapped_elf wanted;
    struct found_run *runs;
    size_t run_count;
    struct map run_index;
    struct string_set images; /* what tells each file's first image from all others */
};

static uint32_t run_number(struct survey *survey, uint64_t id)
{
    uint32_t *number = map_at(&survey->run_index, id, 0);
    if (!*number) {
        APPEND(survey->runs, survey->run_count)->id = id;
        *number = (uint32_t)survey->run_count;
    }
    return *number;
}

static void add_heading(struct survey *survey, struct found_run *run, const struct heading *heading)
{
    const struct companion_process *process = &heading->process;
    run->has_wanted = run->has_wanted || is_build_of(&survey->wanted, heading);
    run->has_ranks |= process->rank >= 0;
    if (!run->executable || process->start_ns < run->first_start_ns) {
        if (process->pid != run->first_pid)
            run->last_start_ns = 0;
        run->first_pid = process->pid;
        run->first_start_ns = process->start_ns;
    }
    if (process->pid == run->first_pid && process->start_ns >= run->last_start_ns) {
        run->last_start_ns = process->start_ns;
        replace(&run->executable, heading->executable.path);
    }
}

/* Whether an earlier file began with the same image, as a copy that the user made does.  */
static bool is_repeat(struct survey *survey, const struct companion_process *process)
{
    size_t count = survey->images.count;
    char *key = xformat("%llx %llx %lu %ld %s", (unsigned long long)process->run,
                        (unsigned long long)process->start_ns, (unsigned long)process->pid,
                        (long)process->rank, process->host);
    bool known = string_set_add(&survey->images, key) < count;
    free(key);
    return known;
}

/* Set the run of FILE, which is gmon.out itself if IS_MAIN.  */
static void read_headings(struct survey *survey, struct found_file *file, struct input *input,
                          bool is_main)
{
    struct heading heading;
    file->lacks_companion = !next_heading(input, &heading);
    uint64_t id = file->lacks_companion ? 0 : heading.process.run, end_ns = 0;
    if (id && is_repeat(survey, &heading.process))
        return;
    uint32_t number = id || is_main ? run_number(survey, id) : 0;
    bool is_mixed = false;
    for (bool more = number && !file->lacks_companion; more; more = next_heading(input, &heading)) {
        is_mixed |= heading.process.run != id;
        add_heading(survey, &survey->runs[number - 1], &heading);
        if (heading.process.start_ns + heading.process.elapsed_ns > end_ns)
            end_ns = heading.process.start_ns + heading.process.elapsed_ns;
    }
    file->run = is_mixed ? 0 : number;
    if (is_main && is_mixed) {
        file->run = run_number(survey, 0);
        survey->runs[file->run - 1].has_wanted = survey->runs[number - 1].has_wanted;
    }
    if (is_main && file->run) {
        struct found_run *run = &survey->runs[file->run - 1];
        run->date_ns = run->id ? end_ns : file->modified_ns;
        /* Nothing shows that such a profile is another program's.  */
        run->has_wanted |= file->lacks_companion;
    }
}

static struct found_file read_file(struct survey *survey, const char *path)
{
    struct found_file file = {0};
    struct stat status;
    if (stat(path, &status) != 0)
        return file;
    file.modified_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    bool is_main = strcmp(path, DEFAULT_PROFILE) == 0;
    /* What is wrong with a file matters only if it is chosen, and is told then.  */
    bool readable = S_ISREG(status.st_mode) && status.st_size && access(path, R_OK) == 0;
    struct input input = {0};
    if (!readable || input_init(&input, path))
        read_headings(survey, &file, &input, is_main);
    input_fini(&input);
    return file;
}

static const struct found_run *choose_run(struct survey *survey, const struct found_file *files,
                                          size_t count, bool prefer_wanted)
{
    const struct found_run *best = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!files[i].run)
            continue;
        struct found_run *run = &survey->runs[files[i].run - 1];
        if (!run->date_ns)
            run->date_ns = run->first_start_ns;
        int order = best && prefer_wanted ? COMPARE(run->has_wanted, best->has_wanted) : 0;
        if (!best || order > 0 || (!order && run->date_ns > best->date_ns))
            best = run;
    }
    return best;
}

void newest_run_init(struct newest_run *newest, const char *wanted, bool prefer_wanted)
{
    *newest = (struct newest_run){0};
    struct survey survey = {0};
    struct input_list list;
    mapped_elf_init(&survey.wanted, wanted);
    input_list_init_default(&list);
    struct found_file *files = xcalloc(list.count, sizeof *files);
    for (size_t i = 0; i < list.count; i++)
        files[i] = read_file(&survey, list.items[i].path);

    const struct found_run *run = choose_run(&survey, files, list.count, prefer_wanted);
    for (size_t i = 0; run && run->id && i < list.count; i++) {
        const char *path = list.items[i].path;
        if (files[i].run == 1 + (uint32_t)(run - survey.runs))
            APPEND(newest->files.items, newest->files.count)->path = xstrdup(path);
        else if (files[i].lacks_companion && files[i].modified_ns > run->first_start_ns &&
                 !newest->doubtful_count++)
            newest->doubtful = xstrdup(path);
    }
    if (run && run->id) {
        newest->executable = xstrdup(run->executable);
        newest->has_wanted = run->has_wanted;
        newest->lacks_first =
            !run->has_ranks && strcmp(newest->files.items[0].path, DEFAULT_PROFILE) != 0;
    } else {
        APPEND(newest->files.items, newest->files.count)->path = xstrdup(DEFAULT_PROFILE);
    }

    for (size_t i = 0; i < survey.run_count; i++)
        free(survey.runs[i].executable);
    free(survey.runs);
    map_fini(&survey.run_index);
    string_set_fini(&survey.images);
    mapped_elf_fini(&survey.wanted);
    free(files);
    input_list_fini(&list);
}

void newest_run_fini(struct newest_run *newest)
{
    input_list_fini(&newest->files);
    free(newest->executable);
    free(newest->doubtful);
}
