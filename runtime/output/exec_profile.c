#include "runtime/output/exec_profile.h"

#include "gmonfmt/companion/companion_read.h"
#include "runtime/base/diag.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/text.h"
#include "runtime/output/files.h"

#include <errno.h>
#include <time.h>

enum {
    /* An older file is that of another process with our ID, as is usual in containers.  */
    LONGEST_EXEC_SECONDS = 10,
    /* Under mtgprof --run, a program that uses less time than this is only a launcher.  */
    LAUNCHER_CPU_MS = 20,
    MOST_EXECS = 1000
};

static int64_t start_seconds;

void exec_profile_init(void)
{
    start_seconds = (int64_t)(sys_clock_ns(CLOCK_REALTIME) / NS_PER_SECOND);
}

static bool is_worth_keeping(struct mapped_file companion)
{
    struct companion_image image;
    struct parse_error error;
    if (companion_select(&image, companion.bytes, companion.size, NULL, 0, &error) !=
        COMPANION_MATCHES)
        return false;
    struct companion_reader reader;
    bool worth = companion_reader_init(&reader, image, &error) &&
                 reader.process.pid == (uint32_t)state.pid &&
                 reader.process.ending == ENDING_EXEC &&
                 (!settings.run_pid || reader.process.cpu_ns >= LAUNCHER_CPU_MS * NS_PER_MS);
    companion_reader_fini(&reader);
    return worth;
}

void exec_profile_move_aside(const char *path)
{
    struct mapped_file companion = files_map_companion(path, start_seconds - LONGEST_EXEC_SECONDS);
    bool worth = companion.bytes && !settings.secure && is_worth_keeping(companion);
    files_unmap(companion);
    long error = -EEXIST;
    for (unsigned number = 1; worth && error == -EEXIST && number <= MOST_EXECS; number++) {
        struct text aside = TEXT_OF_SIZE(PATH_MAX);
        text_add(&aside, path);
        text_add(&aside, ".exec");
        text_add_number(&aside, number);
        error = aside.overflowed ? -ENAMETOOLONG : files_move_pair(path, aside.string);
        if (!error)
            DIAG("the profile up to this process's exec is in ", aside.string);
    }
    if (worth && error)
        DIAG(path, ": ", text_of_error(-error), "; the profile up to this process's exec is lost");
}
