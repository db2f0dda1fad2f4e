#include "runtime/output/output.h"

#include "gmonfmt/gmon/to_gmon.h"
#include "runtime/base/diag.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/objects/objects.h"
#include "runtime/output/exec_profile.h"
#include "runtime/output/files.h"
#include "runtime/output/results.h"

#include <errno.h>
#include <string.h>
#include <time.h>

struct profile {
    struct buffer gmon;
    struct buffer companion;
    bool lacks_executable; /* the executable could not be read */
};

static bool build(struct profile *profile, const struct output_request *request)
{
    results_write(&profile->companion, request->ending, request->signal);
    if (profile->companion.failed)
        return false;
    struct mapped_file executable = files_map_executable();
    profile->lacks_executable = !executable.bytes && !settings.raw_gmon;
    struct to_gmon_input input = {
        .image = profile->companion.data,
        .image_size = profile->companion.size,
        .executable = executable.bytes,
        .executable_size = executable.size,
        .pointer_size = sizeof(void *),
        .big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
        .raw = settings.raw_gmon,
        .nonce = sys_clock_ns(CLOCK_REALTIME) ^ (uint64_t)state.pid << 40,
    };
    bool converted = companion_to_gmon(&profile->gmon, &input);
    files_unmap(executable);
    if (!converted)
        return false;
    /* Spares a fault for each untouched page of the histogram.  */
    sys_populate(profile->gmon.data, profile->gmon.size, false);
    companion_finish(&profile->companion, profile->gmon.data, profile->gmon.size);
    return !profile->companion.failed;
}

static void add_directory(struct text *path, const char *directory)
{
    text_add(path, directory);
    if (*directory)
        text_add(path, "/");
}

/* Expand PATTERN, and then add whatever else keeps this process's name from another's.  */
static void add_name(struct text *path, const char *pattern)
{
    bool has_pid = false;
    bool has_rank = false;
    for (; *pattern; pattern++) {
        if (*pattern != '%' || *++pattern == '%')
            text_add_bytes(path, pattern, 1);
        else if (*pattern == 'h')
            text_add(path, settings.host);
        else if (*pattern == 'e')
            text_add(path, text_base_name(objects_executable_path()));
        else if (*pattern == 'p') {
            text_add_number(path, (uint64_t)state.pid);
            has_pid = true;
        } else {
            text_add_number(path, settings.rank < 0 ? 0 : (uint64_t)settings.rank);
            has_rank = true;
        }
    }
    if (settings.one_of_many && !has_rank && !has_pid) {
        text_add(path, ".r");
        text_add_number(path, (uint64_t)settings.rank);
    }
    if (!has_pid && (state.forked || (settings.run_pid && settings.run_pid != state.pid))) {
        text_add(path, ".");
        text_add_number(path, (uint64_t)state.pid);
    }
}

static bool has_left_start_directory(void)
{
    char current[PATH_MAX];
    return settings.start_directory[0] && (SYS(getcwd, current, sizeof current) < 0 ||
                                           strcmp(current, settings.start_directory) != 0);
}

/* Where the profile should go, and where else it may; SPARE stays empty if nowhere.  */
static void choose_paths(const struct output_request *request, struct text *path,
                         struct text *spare)
{
    if (request->path) {
        text_add(path, request->path);
    } else if (settings.pattern[0]) {
        add_directory(path, settings.pattern[0] == '/' ? "" : settings.start_directory);
        add_name(path, settings.pattern);
    } else {
        /* Flushes must not leave a trail in every directory that the program visits.  */
        if (settings.flush_ns && settings.prefix[0] != '/')
            add_directory(path, settings.start_directory);
        if (settings.has_prefix)
            text_add(path, settings.prefix);
        add_name(path, settings.has_prefix ? ".%p" : "gmon.out");
        bool has_left = has_left_start_directory();
        if ((has_left && !settings.flush_ns) || settings.has_prefix) {
            add_directory(spare, has_left ? settings.start_directory : "");
            add_name(spare, "gmon.out");
        }
    }
}

static long store(struct profile *profile, const struct text *path)
{
    if (path->overflowed)
        return -ENAMETOOLONG;
    return files_write_pair(path->string, &profile->gmon, &profile->companion);
}

/* One line for what scarcity cost, the first time that it cost anything.  */
static void mention_losses(const struct profile *profile, const char *path)
{
    static int told_pid;
    struct text line = TEXT_OF_SIZE(512);
    for (size_t i = 0; i < LOSS_KINDS; i++) {
        uint64_t count = arch_count_read(&state.losses[i]);
        if (count && loss_kinds[i].at_exit) {
            text_add(&line, line.length ? "; " : "");
            text_add(&line, loss_kinds[i].at_exit);
            text_add(&line, ": ");
            text_add_number(&line, count);
        }
    }
    if (profile->lacks_executable) {
        text_add(&line, line.length ? "; " : "");
        text_add(&line, "the executable could not be read, so GNU gprof sees true addresses");
    }
    if (line.length && told_pid != state.pid) {
        told_pid = state.pid;
        DIAG(path, ": ", line.string);
    }
}

long output_write(const struct output_request *request)
{
    struct text path = TEXT_OF_SIZE(PATH_MAX);
    struct text spare = TEXT_OF_SIZE(PATH_MAX);
    choose_paths(request, &path, &spare);

    struct profile profile = {0};
    bool built = build(&profile, request);
    if (built && request->first && !path.overflowed)
        exec_profile_move_aside(path.string);
    long error = built ? store(&profile, &path) : -ENOMEM;
    bool diverted = error && built && spare.length && store(&profile, &spare) == 0;
    buffer_fini(&profile.gmon);
    buffer_fini(&profile.companion);

    if (error && !diverted)
        state_lose(LOSS_WRITES, 1);
    static bool failed_before;
    bool is_news = error && !failed_before;
    failed_before = error;
    if (request->unasked && !is_news)
        return diverted ? 0 : error;
    if (diverted)
        DIAG(path.string, ": ", text_of_error(-error), "; the profile is in ", spare.string);
    else if (error)
        DIAG(path.string, ": ", text_of_error(-error), "; the profile was not written");
    else
        mention_losses(&profile, path.string);
    return diverted ? 0 : error;
}
