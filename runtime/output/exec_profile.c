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
    MOST_EXECS = 1000
};

static int64_t start_seconds;

void exec_profile_init(void)
{
    start_seconds = (int64_t)(sys_clock_ns(CLOCK_REALTIME) / NS_PER_SECOND);
}

static bool is_worth_keeping(const struct buffer *companion)
{
    struct companion_image image;
    struct parse_error error;
    if (companion_select(&image, companion->data, companion->size, NULL, 0, &error) !=
        COMPANION_MATCHES)
        return false;
    struct companion_reader reader;
    bool worth = companion_reader_init(&reader, image, &error) &&
                 reader.process.pid == (uint32_t)state.pid && reader.process.ending == ENDING_EXEC;
    companion_reader_fini(&reader);
    return worth;
}

static void name_aside(struct text *aside, const char *path, long number)
{
    text_add(aside, path);
    text_add(aside, ".exec");
    text_add_number(aside, (uint64_t)number);
}

long exec_profile_move_aside(const char *path)
{
    struct buffer companion = files_read_companion(path, start_seconds - LONGEST_EXEC_SECONDS);
    bool worth = companion.size && !settings.secure && is_worth_keeping(&companion);
    buffer_fini(&companion);
    if (!worth)
        return 0;
    for (long number = 1; number <= MOST_EXECS; number++) {
        struct text aside = TEXT_OF_SIZE(PATH_MAX);
        name_aside(&aside, path, number);
        long error = aside.overflowed ? -ENAMETOOLONG : files_move_pair(path, aside.string);
        if (error != -EEXIST)
            return error ? error : number;
    }
    return -EEXIST;
}

void exec_profile_mention(const char *path, long result)
{
    if (result < 0) {
        DIAG(path, ": ", text_of_error(-result), "; the profile up to this process's exec is lost");
    } else if (result > 0) {
        struct text aside = TEXT_OF_SIZE(PATH_MAX);
        name_aside(&aside, path, result);
        DIAG("the profile up to this process's exec is in ", aside.string);
    }
}
