#include "runtime/base/cpus.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/proc_file.h"
#include "runtime/base/sys.h"

#include <fcntl.h>
#include <string.h>

/* Where systemd and container runtimes mount cgroups.  */
#define CGROUP_ROOT "/sys/fs/cgroup"

enum {
    MOST_CPUS = 8192, /* that a kernel can be built for */
    MASK_WORDS = MOST_CPUS / 8 / sizeof(unsigned long),
    CGROUP_PATH_SIZE = 1024,
    /* The low bits of a CPU clock's ID.  */
    CLOCK_ALL_TICKS = 0,
    CLOCK_USER_TICKS = 1,
    CLOCK_OF_THREAD = 4
};

static _Atomic unsigned long allowed[MASK_WORDS];

void cpus_add_thread(int tid)
{
    unsigned long mask[MASK_WORDS];
    long size = SYS(sched_getaffinity, tid, sizeof mask, mask);
    for (long i = 0; i < size / (long)sizeof *mask; i++)
        if (mask[i] & ~allowed[i]) // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
            allowed[i] |= mask[i];
}

void cpus_after_fork(void)
{
    for (size_t i = 0; i < MASK_WORDS; i++)
        allowed[i] = 0;
}

/* Add to LINE the file NAME in the directory that the first LENGTH bytes of PATH name.  */
static void read_setting(const char *path, size_t length, const char *name, struct text *line)
{
    struct text file = TEXT_OF_SIZE(CGROUP_PATH_SIZE + 32);
    text_add_bytes(&file, path, length);
    text_add(&file, name);
    proc_find(file.string, '\n', "", line);
}

/* One cgroup's quota in thousandths of a CPU; 0 for "max", "-1" or no such file.  */
static uint64_t read_quota(const char *path, size_t length, bool is_version_1)
{
    struct text line = TEXT_OF_SIZE(64);
    read_setting(path, length, is_version_1 ? "/cpu.cfs_quota_us" : "/cpu.max", &line);
    const char *at = line.string;
    uint64_t quota_us = 0, period_us = 0;
    if (!text_parse_number(&at, 10, &quota_us))
        return 0;
    if (is_version_1) {
        text_add(&line, " ");
        read_setting(path, length, "/cpu.cfs_period_us", &line);
    }
    at = text_after(at, " ");
    return text_parse_number(&at, 10, &period_us) && period_us ? quota_us * 1000 / period_us : 0;
}

/* Add to PATH the directory of the cgroup that limits our CPU time.  True if it is of version 1.
   Returns the length of the mount point's part in *ROOT_LENGTH.  */
static bool find_cgroup(struct text *path, size_t *root_length)
{
    static const char *const marks[] = {":cpu,cpuacct:", ":cpuacct,cpu:", ":cpu:", "\n0::"};
    const size_t version_2 = sizeof marks / sizeof *marks - 1;
    struct text list = TEXT_OF_SIZE(4096);
    text_add(&list, "\n");
    proc_find("/proc/self/cgroup", '\0', "", &list);
    size_t mark = 0;
    while (mark < version_2 && !*text_after(list.string, marks[mark]))
        mark++;
    text_add(path, mark < version_2 ? CGROUP_ROOT "/cpu" : CGROUP_ROOT);
    *root_length = path->length;
    const char *own = text_after(list.string, marks[mark]), *end = strchr(own, '\n');
    if (end && end > own + 1)
        text_add_bytes(path, own, (size_t)(end - own));
    return mark < version_2;
}

/* The least quota of our cgroup and its ancestors.  In a container the inner part of the path may
   not exist, as the container's own cgroup is mounted at the root.  */
static void describe_quota(struct companion_cpus *cpus)
{
    struct text path = TEXT_OF_SIZE(CGROUP_PATH_SIZE);
    size_t root_length;
    bool is_version_1 = find_cgroup(&path, &root_length);
    for (size_t length = root_length; length <= path.length; length++) {
        if (length < path.length && path.string[length] != '/')
            continue;
        uint64_t quota = read_quota(path.string, length, is_version_1);
        if (quota && (!cpus->quota || quota < cpus->quota)) {
            struct text directory = TEXT_OF_SIZE(CGROUP_PATH_SIZE + 32);
            text_add_bytes(&directory, path.string, length);
            text_add(&directory, "/.");
            cpus->quota = quota;
            cpus->cgroup = sys_status(AT_FDCWD, directory.string).inode;
        }
    }
}

struct companion_cpus cpus_describe(void)
{
    /* Every port is little-endian, so the words are the set's bytes.  */
    static unsigned long mask[MASK_WORDS];
    struct companion_cpus cpus = {.set = (const uint8_t *)mask};
    for (size_t i = 0; i < MASK_WORDS; i++) {
        mask[i] = allowed[i];
        if (mask[i])
            cpus.set_size = (i + 1) * sizeof *mask;
    }
    describe_quota(&cpus);
    return cpus;
}

struct companion_ticks cpus_read_ticks(int tid)
{
    int clock = (int)(~(unsigned)tid << 3) | (tid ? CLOCK_OF_THREAD : 0);
    uint64_t all_ns = sys_clock_ns(clock | CLOCK_ALL_TICKS);
    uint64_t user_ns = all_ns ? least(sys_clock_ns(clock | CLOCK_USER_TICKS), all_ns) : 0;
    return (struct companion_ticks){true, user_ns, all_ns - user_ns};
}

void tick_watch_update(struct tick_watch *watch, enum stopwatch_action action,
                       struct companion_ticks now)
{
    stopwatch_update(&watch->user, action, now.user_ns);
    stopwatch_update(&watch->system, action, now.system_ns);
}

struct companion_ticks tick_watch_read(const struct tick_watch *watch, struct companion_ticks now)
{
    return (struct companion_ticks){true, stopwatch_read(&watch->user, now.user_ns),
                                    stopwatch_read(&watch->system, now.system_ns)};
}
