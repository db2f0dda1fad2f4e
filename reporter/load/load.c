#include "reporter/analysis/roles.h"
#include "reporter/input/search.h"
#include "reporter/load/idle.h"
#include "reporter/load/ownership.h"
#include "reporter/util/diag.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    FEW_FILES = 16
};

struct progress {
    double due; /* when to show it next */
    int width;  /* of what is on the terminal */
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* The cursor is left at the start of the line, so that any message takes its place.  */
static void show_progress(struct progress *progress, size_t done, size_t count)
{
    if (now() < progress->due || !isatty(STDERR_FILENO))
        return;
    progress->width = fprintf(stderr, PROGRAM_NAME ": merged %zu of %zu\r", done, count);
    progress->due = now() + 0.1;
}

static enum load_result load_input(struct loader *loader, const struct input_path *item)
{
    struct input input;
    struct companion_image image;
    enum load_result result = input_init(&input, item->path) ? LOAD_DONE : LOAD_FAILED;
    size_t images = 0;
    while (result == LOAD_DONE && input_next_image(&input, &image))
        result = load_companion(loader, item->path, image, images++ == 0 && item->found);

    if (result == LOAD_DONE && !images && !input.is_companion) {
        loader->axis.lacking = string_set_keep(&loader->profile->strings, item->path);
        result = load_gmon(loader, &input) ? LOAD_DONE : LOAD_FAILED;
    } else if (result == LOAD_DONE && input.objection) {
        diag("%s: %s; run the program again",
             input.is_companion ? input.path : input.companion_path, input.objection);
        result = LOAD_FAILED;
    }
    input_fini(&input);
    return result;
}

static bool load_inputs(struct loader *loader, const struct input_list *list)
{
    struct profile *profile = loader->profile;
    struct progress progress = {.due = now() + 1};
    enum load_result result = LOAD_DONE;
    const char *stranger = NULL;
    size_t stranger_count = 0;
    for (size_t i = 0; i < list->count && result != LOAD_FAILED; i++) {
        show_progress(&progress, i, list->count);
        loader->file = i;
        result = load_input(loader, &list->items[i]);
        if (result == LOAD_OTHER_PROGRAM && !stranger_count++)
            stranger = list->items[i].path;
    }
    if (progress.width > 0)
        fprintf(stderr, "%*s\r", progress.width, "");
    if (result == LOAD_FAILED)
        return false;
    if (stranger && !profile->process_count && stranger_count == list->count)
        return load_input(loader, &(struct input_path){(char *)stranger, false}) == LOAD_DONE;
    if (stranger)
        profile_note(profile,
                     "profiles left out because another build than %s wrote them: %zu, "
                     "such as %s",
                     profile->executable, stranger_count, stranger);
    return true;
}

/* With -l, FILE:LINE may name any line of code.  Other tables take that for the line's function. */
static void match_lines(struct profile *profile)
{
    struct symspec_marks *marks = xcalloc(profile->location_count, sizeof *marks);
    for (size_t i = 0; i < profile->location_count; i++) {
        const struct location *location = &profile->locations[i];
        struct symspec_subject subject = profile_subject(profile, location->function);
        subject.file = location->file;
        subject.line = location->line;
        if (location->file)
            marks[i] = symspecs_match(profile->options->specs, &subject);
        marks[i].included |= profile->functions[location->function].marks.included;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        struct function *function = &profile->functions[profile->locations[i].function];
        function->marks.included |= marks[i].included;
        function->marks.excluded |= (uint8_t)(marks[i].excluded & ~(1U << SYMSPEC_FLAT));
    }
    profile->line_marks = marks;
}

/* A symspec that names a function that never ran still selects, and -z lists such functions.  */
static void match_symspecs(struct loader *loader)
{
    struct profile *profile = loader->profile;
    const struct options *options = profile->options;
    struct module *module = loader_executable(loader);
    if (!options->unused && !options->specs->count && !options->callers.count &&
        !options->annotated.asked && !options->counts.asked && !options->function_ordering &&
        !options->file_ordering)
        return;
    for (size_t i = 0; i < module->symtab.count; i++) {
        const struct symbol *symbol = &module->symtab.symbols[i];
        if (!symbol->plt &&
            (symbol->address < module->runtime_start || symbol->address > module->runtime_end))
            resolve_symbol(&loader->resolver, module, symbol);
    }
    for (uint32_t i = FUNCTION_ROOT + 1; i < profile->function_count; i++) {
        struct symspec_subject subject = profile_subject(profile, i);
        profile->functions[i].marks = symspecs_match(options->specs, &subject);
    }
    if (options->lines && options->specs->count)
        match_lines(profile);
}

static bool finish(struct loader *loader)
{
    struct profile *profile = loader->profile;
    const struct words *picks = &profile->options->threads;
    if (picks->count && loader->plain_count)
        return diag_fail("--thread: a profile without its companion has no threads; link with "
                         "-lmcountmt, and keep mtgmon.out beside gmon.out");
    if (!axis_finish(&loader->axis, profile))
        return false;
    profile->has_stacks = !loader->plain_count;
    for (size_t i = 0; i < profile->whole.record.call_count; i++)
        profile->has_calls |= profile->whole.record.calls[i].count > 0;
    record_seal(&profile->whole.record);
    profile->whole.cpus_allowed = cpu_count_total(&loader->cpus);
    idle_set_apart(loader);
    ownership_assign(profile);
    roles_assign(profile);
    if (!picks_finish(&loader->picks, profile))
        return false;
    loader_arrange_parts(profile);
    match_symspecs(loader);
    loader_add_notes(loader);
    return true;
}

static bool load_list(struct profile *profile, const struct input_list *list,
                      const struct words *paths, unsigned flags);

/* Load the whole run with all its threads, to learn their roles.  */
static bool survey_threads(struct loader *loader)
{
    struct options options = *loader->profile->options;
    options.threads.count = 0;
    options.from.given = options.to.given = false;
    struct profile all;
    profile_init(&all, loader->profile->executable);
    all.options = &options;
    all.path = loader->profile->path;
    bool ok = load_list(&all, loader->files, NULL, LOAD_THREADS);
    if (ok)
        picks_survey(&loader->picks, &all, loader->profile);
    profile_fini(&all);
    return ok;
}

/* Load LIST, or if that is NULL the files and directories that PATHS name.  */
static bool load_list(struct profile *profile, const struct input_list *list,
                      const struct words *paths, unsigned flags)
{
    const struct options *options = profile->options;
    profile->by_lines = flags & LOAD_LINES || options->specs->need_lines;
    struct input_list named = {0};
    struct loader loader = {.profile = profile,
                            .flags = flags,
                            .files = list ? list : &named,
                            .resolver = {.profile = profile, .modules = &loader.modules}};
    picks_init(&loader.picks, options);
    bool ok = modules_init(&loader.modules, profile) && (list || input_list_init(&named, paths));
    /* One file may yet turn out to be the sum of several processes.  And a run of a few files may
       be one threaded program and its helpers.  */
    size_t most_with_threads = list ? FEW_FILES : 1;
    if (flags & LOAD_PEERS)
        loader.flags |=
            LOAD_PROCESSES | (loader.files->count > most_with_threads ? 0 : LOAD_THREADS);
    profile->is_stretch = options->from.given || options->to.given;
    if (profile->is_stretch || flags & LOAD_TIMELINE)
        ok = ok && axis_survey(&loader.axis, loader.files, options);
    ok = ok && (!picks_need_survey(&loader.picks) || survey_threads(&loader));
    ok = ok && load_inputs(&loader, loader.files) && finish(&loader);

    input_list_fini(&named);
    wanted_runs_fini(&loader.wanted_runs);
    free(loader.idle_waits);
    variables_fini(&loader.variables);
    cpu_count_fini(&loader.cpus);
    axis_fini(&loader.axis);
    picks_fini(&loader.picks);
    map_fini(&loader.holders);
    resolver_fini(&loader.resolver);
    modules_fini(&loader.modules);
    return ok;
}

bool profile_load(struct profile *profile, const char *executable, const struct words *paths,
                  const struct options *options, unsigned flags)
{
    profile_init(profile, executable);
    profile->options = options;
    profile->path = paths->items[0];
    return load_list(profile, NULL, paths, flags);
}

bool profile_load_newest(struct profile *profile, const struct options *options, unsigned flags)
{
    struct newest_run newest;
    newest_run_init(&newest, options->executable, options->names_executable);
    bool takes_its_own = !options->names_executable && newest.executable && !newest.has_wanted;
    profile_init(profile, takes_its_own ? newest.executable : options->executable);
    profile->options = options;
    profile->path = string_set_keep(&profile->strings, newest.files.items[0].path);
    if (newest.lacks_first)
        profile_note(profile, DEFAULT_PROFILE
                     ": not from the newest run, whose first process is "
                     "therefore missing; that may still be running, or have been killed");
    if (newest.doubtful_count)
        profile_note(profile,
                     "profiles left out because no sound companion says which run wrote them: %zu, "
                     "such as %s",
                     newest.doubtful_count, newest.doubtful);
    /* A missing executable is the likelier mistake, and has a message of its own.  */
    bool ok = (access(profile->executable, F_OK) != 0 ||
               input_exists(profile->path, profile->executable)) &&
              load_list(profile, &newest.files, NULL, flags);
    newest_run_fini(&newest);
    return ok;
}
