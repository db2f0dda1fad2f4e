#include "runtime/sample/perf_event.h"

#include "runtime/base/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The first version of the kernel's struct perf_event_attr; musl has no header for it.  */
struct event_attributes {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t period;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t flags;
    uint64_t unused[2];
};

enum {
    TYPE_SOFTWARE = 1,
    CONFIG_TASK_CLOCK = 1,
    EXCLUDE_KERNEL = 1 << 5,
    EXCLUDE_HYPERVISOR = 1 << 6,
    OPEN_CLOEXEC = 1 << 3,
    /* The kernel answers an overflowing signal queue with SIGIO, so insist on a roomy one.  */
    FEWEST_QUEUED_SIGNALS = 1024
};

static size_t page_size;

static long ask_for_signals(long fd, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)SYS(gettid)};
    long error = SYS(fcntl, fd, F_SETOWN_EX, &owner);
    if (!error)
        error = SYS(fcntl, fd, F_SETSIG, signal);
    return error ? error : SYS(fcntl, fd, F_SETFL, O_ASYNC);
}

long perf_event_start(void **event, uint64_t period_ns, int signal)
{
    if (!page_size)
        page_size = getauxval(AT_PAGESZ);
    if (sys_limit(RLIMIT_SIGPENDING) < FEWEST_QUEUED_SIGNALS)
        return -EAGAIN;
    /* Leaving the kernel out needs no privilege, and no signal then breaks into a system call.  */
    struct event_attributes attributes = {.type = TYPE_SOFTWARE,
                                          .size = sizeof attributes,
                                          .config = CONFIG_TASK_CLOCK,
                                          .period = period_ns,
                                          .flags = EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR};
    long fd = SYS(perf_event_open, &attributes, 0, -1, -1, OPEN_CLOEXEC);
    if (fd < 0)
        return fd;
    long error = ask_for_signals(fd, signal);
    *event = error ? NULL : sys_map(page_size, PROT_READ, MAP_SHARED, (int)fd);
    SYS(close, fd);
    return error || *event ? error : -ENOMEM;
}

void perf_event_stop(void *event)
{
    SYS(munmap, event, page_size);
}
