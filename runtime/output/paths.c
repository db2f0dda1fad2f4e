#include "runtime/output/paths.h"

#include "gmonfmt/gmon/file_name.h"
#include "runtime/base/lineage.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"

#include <string.h>

static char directory_at_fork[PATH_MAX];

static void add_directory(struct text *path, const char *directory)
{
    text_add(path, directory);
    if (*directory)
        text_add(path, "/");
}

static void add_piece(void *path, const char *bytes, size_t size)
{
    text_add_bytes(path, bytes, size);
}

static void add_name(struct text *path, const char *pattern, struct process_name process)
{
    struct text pid = TEXT_OF_SIZE(24);
    struct text rank = TEXT_OF_SIZE(24);
    text_add_number(&pid, (uint64_t)process.pid);
    text_add_number(&rank, settings.rank < 0 ? 0 : (uint64_t)settings.rank);
    struct file_name_fields fields = {
        .pid = pid.string,
        .rank = rank.string,
        .host = settings.host,
        .executable = text_base_name(objects_executable_path()),
        .needs_rank = settings.one_of_many,
        .needs_pid = process.forked || (lineage.beside_ancestor && !settings.pattern[0]),
    };
    file_name_expand(pattern, &fields, add_piece, path);
}

struct process_name paths_own_name(void)
{
    return (struct process_name){state.pid, state.forked};
}

void paths_name(struct text *name, struct process_name process)
{
    if (settings.has_spool) {
        add_directory(name, settings.pattern);
        text_add_number(name, (uint64_t)process.pid);
        text_add(name, ".");
        text_add_number(name, lineage.start_ns);
    } else if (settings.pattern[0]) {
        add_name(name, settings.pattern, process);
    } else if (settings.has_prefix) {
        text_add(name, settings.prefix);
        add_name(name, ".%p", process);
    } else {
        add_name(name, "gmon.out", process);
    }
}

static bool name_is_absolute(void)
{
    return (settings.pattern[0] ? settings.pattern : settings.prefix)[0] == '/';
}

void paths_in_start_directory(struct text *path, struct process_name process)
{
    if (!name_is_absolute())
        add_directory(path, settings.start_directory);
    paths_name(path, process);
}

static bool is_current(const char *directory)
{
    char current[PATH_MAX];
    return SYS(getcwd, current, sizeof current) >= 0 && strcmp(current, directory) == 0;
}

bool paths_follow_directory(void)
{
    return !settings.pattern[0] && !settings.flush_ns && !name_is_absolute();
}

bool paths_choose(struct text *path, struct text *spare)
{
    struct process_name own = paths_own_name();
    bool has_left = settings.start_directory[0] && !is_current(settings.start_directory);
    /* Neither flushes nor children may leave a trail in the directories that the program visits. */
    bool is_fixed = settings.pattern[0] || settings.flush_ns || (state.forked && has_left);
    if (is_fixed)
        paths_in_start_directory(path, own);
    else
        paths_name(path, own);

    if (settings.pattern[0])
        return true;
    if (state.forked && has_left && paths_follow_directory() && is_current(directory_at_fork)) {
        /* The child has stayed where its parent was, whose own profile may well go there.  */
        paths_name(spare, own);
    } else if ((has_left && !is_fixed) || settings.has_prefix) {
        add_directory(spare, has_left ? settings.start_directory : "");
        add_name(spare, "gmon.out", own);
    }
    return is_fixed || !has_left || name_is_absolute();
}

void paths_after_fork(void)
{
    if (SYS(getcwd, directory_at_fork, sizeof directory_at_fork) < 0)
        directory_at_fork[0] = '\0';
}
