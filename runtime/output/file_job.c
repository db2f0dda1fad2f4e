#include "runtime/output/file_job.h"

#include "runtime/base/seccomp.h"
#include "runtime/base/side_thread.h"
#include "runtime/base/sys.h"
#include "runtime/output/results.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Taken from the control lock's stack.  */
    STACK_SIZE = 96 << 10
};

static unsigned first_confinement;

struct call {
    void (*job)(void *data);
    void *data;
};

static void run(void *data, bool own_table)
{
    struct call *call = data;
    /* Before Linux 5.9 the table starts as a copy of the program's, which may be full.  */
    for (int fd = STDIN_FILENO; own_table && fd <= STDERR_FILENO; fd++)
        SYS(close, fd);
    call->job(call->data);
    results_add_runtime_ns(sys_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

static __attribute__((noinline)) bool run_on_side_thread(void (*job)(void *data), void *data)
{
    _Alignas(64) char stack[STACK_SIZE];
    struct side_thread thread = {0};
    struct call call = {job, data};
    if (side_thread_start(&thread, run, &call, stack + sizeof stack) != 0)
        return false;
    side_thread_wait(&thread);
    side_thread_wait_until_gone(&thread);
    return true;
}

static void note_arrival(void *arrived)
{
    *(bool *)arrived = true;
}

static int rehearse(void)
{
    bool arrived = false;
    run_on_side_thread(note_arrival, &arrived);
    return arrived;
}

/* A seccomp filter may kill the process for the calls that a side thread takes.  One that came with
   the process is tried in a child.  One of the program's own may well forbid that child too, unless
   we saw it go in.  */
static bool is_allowed(void)
{
    static int trial; /* 0 before it is made */
    if (!seccomp_is_active())
        return true;
    if (seccomp_confinement() != first_confinement && !filters_are_seen())
        return false;
    if (!trial)
        trial = seccomp_try(rehearse) == 1 ? 1 : -1;
    return trial > 0;
}

bool file_job_run(void (*job)(void *data), void *data)
{
    return is_allowed() && run_on_side_thread(job, data);
}

bool file_job_is_needed(void)
{
    long fd = sys_is_only_thread() ? SYS(openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC) : -1;
    if (fd >= 0)
        SYS(close, fd);
    return fd < 0;
}

void file_job_init(void)
{
    first_confinement = seccomp_confinement();
}
