#include "runtime/output/paths.h"

#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"

#include <string.h>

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

void paths_choose(struct text *path, struct text *spare)
{
    if (settings.pattern[0]) {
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
