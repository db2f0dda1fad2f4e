#include "runtime/output/output.h"

#include "gmonfmt/gmon/to_gmon.h"
#include "runtime/base/diag.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/output/exec_profile.h"
#include "runtime/output/files.h"
#include "runtime/output/paths.h"
#include "runtime/output/results.h"

#include <errno.h>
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
    if (request->path)
        text_add(&path, request->path);
    else
        paths_choose(&path, &spare);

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
