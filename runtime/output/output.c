#include "runtime/output/output.h"

#include "gmonfmt/gmon/to_gmon.h"
#include "runtime/base/diag.h"
#include "runtime/base/lock.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/objects/objects.h"
#include "runtime/output/child_profiles.h"
#include "runtime/output/exec_profile.h"
#include "runtime/output/executable.h"
#include "runtime/output/file_job.h"
#include "runtime/output/files.h"
#include "runtime/output/handover.h"
#include "runtime/output/keeper.h"
#include "runtime/output/paths.h"
#include "runtime/output/results.h"

#include <errno.h>
#include <time.h>

struct profile {
    struct buffer gmon;
    struct buffer companion;
    bool lacks_executable; /* the executable could not be read */
};

/* One attempt to write the profile, and how it went.  */
struct attempt {
    const struct output_request *request;
    struct profile profile;
    struct text path;
    long error;            /* at PATH */
    struct text elsewhere; /* where the profile went instead, if it did */
    long moved_aside;      /* see exec_profile_move_aside */
};

static atomic_bool prefers_keeper;
static bool has_used_usual_path;

/* Returns the executable's file, which the image may need for its digest.  */
static struct buffer write_image(struct buffer *image, const struct output_request *request)
{
    struct buffer executable = executable_read();
    objects_digest_executable(executable.data, executable.size);
    results_write(image, request->ending, request->signal);
    return executable;
}

/* For another process to put into a profile.  */
static bool build_image_alone(struct buffer *image, const struct output_request *request)
{
    struct buffer executable = write_image(image, request);
    buffer_fini(&executable);
    companion_finish(image, NULL, 0);
    return !image->failed;
}

static bool is_for_spool(const struct output_request *request)
{
    return settings.has_spool && !request->path;
}

static bool build(struct profile *profile, const struct output_request *request)
{
    if (is_for_spool(request))
        return build_image_alone(&profile->companion, request);
    struct buffer executable = write_image(&profile->companion, request);
    struct companion_image children =
        request->path ? (struct companion_image){0} : handover_take(request->ending);
    profile->lacks_executable = !executable.data && !settings.raw_gmon;
    struct to_gmon_input input = {
        .image = profile->companion.data,
        .image_size = profile->companion.size,
        .others = children,
        .executable = executable.data,
        .executable_size = executable.size,
        .pointer_size = sizeof(void *),
        .big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
        .raw = settings.raw_gmon,
        .nonce = sys_clock_ns(CLOCK_REALTIME) ^ (uint64_t)state.pid << 40,
    };
    bool converted = !profile->companion.failed && companion_to_gmon(&profile->gmon, &input);
    buffer_fini(&executable);
    if (!converted)
        return false;
    /* Spares a fault for each untouched page of the histogram.  */
    sys_populate(profile->gmon.data, profile->gmon.size, false);
    companion_finish(&profile->companion, profile->gmon.data, profile->gmon.size);
    companion_append_tied(&profile->companion, children);
    return !profile->companion.failed;
}

static long store(struct profile *profile, const struct text *path)
{
    if (path->overflowed)
        return -ENAMETOOLONG;
    return files_write_pair(path->string, &profile->gmon, &profile->companion);
}

/* Print the losses in one line, the first time that there are any.  */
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

static void keep_run_together(bool wrote_to_start_directory)
{
    if (state.forked)
        child_profiles_add();
    else if (!wrote_to_start_directory)
        child_profiles_gather();
}

/* The process tries its usual path, then the keeper, then a spare path.  Under a new root the usual
   path leads into the program's own tree, so the keeper comes first.  */
static void store_at_usual_path(struct attempt *attempt)
{
    struct profile *profile = &attempt->profile;
    struct text spare = TEXT_OF_SIZE(PATH_MAX);
    bool in_start_directory = paths_choose(&attempt->path, &spare);
    bool keeper_first = prefers_keeper && keeper_is_present();
    has_used_usual_path = true;
    if (keeper_first && keeper_write_pair(&profile->gmon, &profile->companion) == 0)
        return;
    if (attempt->request->first && !attempt->path.overflowed)
        attempt->moved_aside = exec_profile_move_aside(attempt->path.string);
    attempt->error = store(profile, &attempt->path);
    if (!attempt->error) {
        if (attempt->request->ending != ENDING_SNAPSHOT && !prefers_keeper)
            keep_run_together(in_start_directory);
        return;
    }
    if (!keeper_first && keeper_is_present()) {
        long error = keeper_write_pair(&profile->gmon, &profile->companion);
        if (in_start_directory)
            attempt->error = error;
        else if (!error)
            paths_in_start_directory(&attempt->elsewhere, paths_own_name());
        if (!error)
            return;
    }
    if (spare.length && store(profile, &spare) == 0)
        text_add(&attempt->elsewhere, spare.string);
}

static void build_and_store(void *data)
{
    struct attempt *attempt = data;
    const char *given = attempt->request->path;
    if (given)
        text_add(&attempt->path, given);
    if (!build(&attempt->profile, attempt->request)) {
        attempt->error = -ENOMEM;
        if (!given)
            paths_name(&attempt->path, paths_own_name());
    } else if (given) {
        attempt->error = store(&attempt->profile, &attempt->path);
    } else {
        store_at_usual_path(attempt);
    }
    buffer_fini(&attempt->profile.gmon);
    buffer_fini(&attempt->profile.companion);
}

static void mention_outcome(const struct attempt *attempt)
{
    const char *path = attempt->path.string;
    const char *cause = text_of_error(-attempt->error);
    /* mtgprof --run does the telling, unless it has finished and removed the spool.  */
    if (is_for_spool(attempt->request) && (!attempt->error || attempt->error == -ENOENT ||
                                           files_mark_failure(path, attempt->error) == 0))
        return;
    if (attempt->elsewhere.length)
        DIAG(path, ": ", cause, "; the profile is in ", attempt->elsewhere.string);
    else if (attempt->error)
        DIAG(path, ": ", cause, "; the profile was not written");
    else
        mention_losses(&attempt->profile, path);
}

/* JOB opens files, which the program's other threads must not notice.  */
static void run_with_files(void (*job)(void *data), void *data)
{
    if (!file_job_is_needed() || !file_job_run(job, data))
        job(data);
}

long output_write(const struct output_request *request)
{
    struct attempt attempt = {
        .request = request, .path = TEXT_OF_SIZE(PATH_MAX), .elsewhere = TEXT_OF_SIZE(PATH_MAX)};
    run_with_files(build_and_store, &attempt);
    if (request->ending == ENDING_SIGNAL)
        keeper_leave();

    long error = attempt.elsewhere.length ? 0 : attempt.error;
    if (error)
        state_lose(LOSS_WRITES, 1);
    static bool failed_before;
    exec_profile_mention(attempt.path.string, attempt.moved_aside);
    if (!request->unasked || (attempt.error && !failed_before))
        mention_outcome(&attempt);
    failed_before = attempt.error;
    return error;
}

struct gift {
    const struct output_request *request;
    bool done;
};

static void build_and_give(void *data)
{
    struct gift *gift = data;
    struct buffer image = {0};
    gift->done = build_image_alone(&image, gift->request) && handover_give(&image);
    buffer_fini(&image);
}

bool output_hand_over(const struct output_request *request)
{
    struct gift gift = {request, false};
    if (!settings.has_spool)
        run_with_files(build_and_give, &gift);
    return gift.done;
}

static void close_tray(void *unused)
{
    (void)unused;
    handover_take(ENDING_EXIT);
}

void output_take_no_more(void)
{
    lock_run(LOCK_WAIT, close_tray, NULL);
}

static void start_keeper(void *data)
{
    struct attempt *attempt = data;
    /* The keeper parses nothing, so this is the last chance.  */
    if (!has_used_usual_path && !attempt->path.overflowed)
        attempt->moved_aside = exec_profile_move_aside(attempt->path.string);
    keeper_start();
}

static void keep_access(void *started)
{
    if (keeper_is_present())
        return;
    struct attempt attempt = {.path = TEXT_OF_SIZE(PATH_MAX)};
    settings_reread_prefix();
    paths_in_start_directory(&attempt.path, paths_own_name());
    /* The keeper finds the runtime's own object in the table.  */
    objects_discover();
    /* Forked from a side thread, it inherits none of the program's descriptors, and none of the
       addresses that libc gives the kernel for each of its threads.  */
    file_job_run(start_keeper, &attempt);
    exec_profile_mention(attempt.path.string, attempt.moved_aside);
    *(bool *)started = keeper_is_present();
}

bool output_keep_access(void)
{
    bool started = false;
    /* A setuid program's directory is the choice of a user who may not write there.  */
    if (state_in_charge() && !settings.secure)
        lock_run(LOCK_WAIT, keep_access, &started);
    return started;
}

static void release_access(void *unused)
{
    (void)unused;
    keeper_leave();
}

void output_release_access(void)
{
    if (keeper_is_present() && state_in_charge())
        lock_run(LOCK_WAIT, release_access, NULL);
}

void output_prefer_keeper(void)
{
    if (state_in_charge())
        prefers_keeper = true;
}

void output_init(void)
{
    executable_init();
    exec_profile_init();
    file_job_init();
    keeper_init();
}

void output_before_fork(void)
{
    child_profiles_before_fork();
    handover_before_fork();
}

void output_after_fork(void)
{
    has_used_usual_path = false;
    paths_after_fork();
    handover_after_fork();
}
