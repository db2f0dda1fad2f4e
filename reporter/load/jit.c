#include "reporter/load/jit.h"

#include "gmonfmt/companion/companion_read.h"
#include "reporter/input/perf_map.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file's time is taken from a clock that lags by up to a tick.  And a JIT may write its map as
   the process ends, after the profile.  */
static const double early_seconds = 0.02, late_seconds = 2;

/* Process IDs are used again, and anybody can write to /tmp.  So say why the map there, with this
   STATUS, need not be that of PROCESS, whose profile is at PROFILE_PATH; or return NULL.  A copy
   that the user made IS_VOUCHED for, and only cannot be older than the process.  */
static const char *doubt(const struct stat *status, const struct companion_process *process,
                         const char *profile_path, bool is_vouched)
{
    double written = (double)status->st_mtim.tv_sec + (double)status->st_mtim.tv_nsec / 1e9;
    double start = (double)process->start_ns / 1e9;
    /* tar and scp keep only whole seconds.  */
    if (written < start - (is_vouched ? 1 : early_seconds))
        return "is older than the process";
    if (is_vouched)
        return NULL;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(host, process->host) != 0)
        return "is not from the host that ran the process";
    if (written > start + (double)process->elapsed_ns / 1e9 + late_seconds)
        return "was written after the profile";
    struct stat profile;
    if (!S_ISREG(status->st_mode) ||
        (status->st_uid != geteuid() &&
         (stat(profile_path, &profile) != 0 || status->st_uid != profile.st_uid)))
        return "is a link, or another user's";
    return NULL;
}

static void read_map(struct modules *modules, struct module *module, const char *path)
{
    struct mapped file;
    const char *cause = mapped_init(&file, path);
    if (cause) {
        profile_note(modules->profile, "%s: %s, so generated code has no names", path, cause);
        return;
    }
    size_t bad_line = perf_map_read(&module->symtab, file.data, file.size);
    mapped_fini(&file);
    if (bad_line)
        profile_note(modules->profile,
                     "%s: line %zu: not START SIZE NAME, so some generated code has no name", path,
                     bad_line);
    /* All processes share one object, so that their functions add up.  */
    struct module *shared = modules_add(modules, &(struct companion_object){.path = "JIT"});
    shared->opened = true;
    module->object = shared->object;
    module->locations = xcalloc(module->symtab.count, sizeof *module->locations);
}

static void seek_map(struct loader *loader, struct module *module,
                     const struct companion_process *process)
{
    const char *profile_path = loader->files->items[loader->file].path;
    char *original = xformat("/tmp/perf-%" PRIu32 ".map", process->pid);
    char *copy = xformat("%.*s%s", (int)(text_base_name(profile_path) - profile_path), profile_path,
                         text_base_name(original));
    struct stat original_status, copy_status;
    bool has_original = lstat(original, &original_status) == 0;
    bool has_copy = lstat(copy, &copy_status) == 0 &&
                    !(has_original && copy_status.st_dev == original_status.st_dev &&
                      copy_status.st_ino == original_status.st_ino);
    const char *path = has_copy ? copy : original;
    if (has_copy || has_original) {
        const char *cause =
            doubt(has_copy ? &copy_status : &original_status, process, profile_path, has_copy);
        if (cause)
            profile_note(loader->profile,
                         "%s: %s, so generated code has no names; put a copy of the process's own "
                         "map beside the profile",
                         path, cause);
        else
            read_map(&loader->modules, module, path);
    }
    free(original);
    free(copy);
}

static bool is_in_no_object(place_t place)
{
    return place && place_object(place) == PLACE_NO_OBJECT;
}

bool jit_is_seen(const struct companion_thread *thread)
{
    for (size_t i = 0; i < thread->node_count; i++)
        if (is_in_no_object(thread->nodes[i].place))
            return true;
    for (size_t i = 0; i < thread->arc_count; i++)
        if (is_in_no_object(thread->arcs[i].from))
            return true;
    return false;
}

struct module *jit_module_new(struct loader *loader, struct companion_image image)
{
    struct module *module = xcalloc(1, sizeof *module);
    module->opened = module->is_jit = true;
    struct companion_reader reader;
    struct parse_error error;
    if (companion_reader_init(&reader, image, &error))
        seek_map(loader, module, &reader.process);
    companion_reader_fini(&reader);
    return module;
}
