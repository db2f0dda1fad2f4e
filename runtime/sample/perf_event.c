#include "runtime/sample/perf_event.h"

#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>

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

/* Its fourth version.  */
struct timed_attributes {
    struct event_attributes first;
    uint32_t unused[7];
    int32_t clock;
};

enum {
    TYPE_SOFTWARE = 1,
    CONFIG_TASK_CLOCK = 1,
    CONFIG_DUMMY = 9,
    SAMPLE_TIME = 1 << 2,
    EXCLUDE_KERNEL = 1 << 5,
    EXCLUDE_HYPERVISOR = 1 << 6,
    TIME_IN_ALL_RECORDS = 1 << 18,
    USE_CLOCK = 1 << 25,
    RECORD_SWITCHES = 1 << 26,
    OPEN_CLOEXEC = 1 << 3,
    IOCTL_REFRESH = 0x2402,
    /* The kernel answers an overflowing signal queue with SIGIO, so insist on a roomy one.  */
    FEWEST_QUEUED_SIGNALS = 1024
};

#define REMOVE_ON_EXEC (UINT64_C(1) << 36)

static size_t page_size;

bool perf_event_init(void)
{
    page_size = getauxval(AT_PAGESZ);
    /* A real-time kernel leaves the signal to a thread of its own.  One for a single processor may
       be unable to interrupt itself, and waits for its next tick.  The date follows these
       words.  */
    struct utsname system = {0};
    SYS(uname, &system);
    return *text_after(system.version, " SMP") && !*text_after(system.version, "PREEMPT_RT") &&
           !*text_after(system.version, "PREEMPT RT");
}

static long open_event(const struct perf_event_request *request)
{
    /* Leaving the kernel out needs no privilege, and no signal then breaks into a system call.  */
    struct event_attributes attributes = {.type = TYPE_SOFTWARE,
                                          .size = sizeof attributes,
                                          .config = CONFIG_TASK_CLOCK,
                                          .period = request->period_ns,
                                          .flags =
                                              EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR | REMOVE_ON_EXEC};
    long fd = SYS(perf_event_open, &attributes, request->tid, -1, -1, OPEN_CLOEXEC);
    if (fd != -EINVAL)
        return fd;
    /* Linux knows the one flag from 5.13 and the other from 3.14.  */
    attributes.flags &= ~REMOVE_ON_EXEC;
    return SYS(perf_event_open, &attributes, request->tid, -1, -1, 0);
}

static long ask_for_signals(long fd, const struct perf_event_request *request)
{
    struct f_owner_ex owner = {F_OWNER_TID, request->tid};
    long error = SYS(fcntl, fd, F_SETOWN_EX, &owner);
    if (!error)
        error = SYS(fcntl, fd, F_SETSIG, request->signal);
    if (!error && request->most_signals)
        error = SYS(ioctl, fd, IOCTL_REFRESH, request->most_signals);
    return error ? error : SYS(fcntl, fd, F_SETFL, O_ASYNC);
}

long perf_event_start(void **event, const struct perf_event_request *request)
{
    *event = NULL;
    if (sys_limit(RLIMIT_SIGPENDING) < FEWEST_QUEUED_SIGNALS)
        return -EAGAIN;
    long fd = open_event(request);
    if (fd < 0)
        return fd;
    long error = ask_for_signals(fd, request);
    if (!error)
        *event = sys_map(page_size, PROT_READ, MAP_SHARED, (int)fd);
    SYS(close, fd);
    return error || *event ? error : -ENOMEM;
}

void perf_event_stop(void *event)
{
    SYS(munmap, event, page_size);
}

size_t perf_event_page_size(void)
{
    return page_size;
}

const void *perf_event_log_switches(int tid, size_t size)
{
    /* A kernel that knows REMOVE_ON_EXEC also tells a preemption from a sleep.  */
    struct timed_attributes attributes = {.first = {.type = TYPE_SOFTWARE,
                                                    .size = sizeof attributes,
                                                    .config = CONFIG_DUMMY,
                                                    .sample_type = SAMPLE_TIME,
                                                    .flags = EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR |
                                                             TIME_IN_ALL_RECORDS | USE_CLOCK |
                                                             RECORD_SWITCHES | REMOVE_ON_EXEC},
                                          .clock = CLOCK_MONOTONIC};
    long fd = SYS(perf_event_open, &attributes, tid, -1, -1, OPEN_CLOEXEC);
    if (fd < 0)
        return NULL;
    /* Into a mapping that we cannot write, the kernel writes over the oldest records.  */
    const void *mapping = sys_map(size, PROT_READ, MAP_SHARED, (int)fd);
    SYS(close, fd);
    return mapping;
}
