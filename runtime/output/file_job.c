#include "runtime/output/file_job.h"

#include "runtime/base/side_thread.h"
#include "runtime/base/state.h"
#include "runtime/output/results.h"

#include <time.h>
#include <unistd.h>

enum {
    /* Taken from the control lock's stack.  */
    STACK_SIZE = 96 << 10,
    EXIT_POLL_NS = 20000
};

struct call {
    void (*job)(void *data);
    void *data;
    int tid;
};

static void run(void *data, bool own_table)
{
    struct call *call = data;
    call->tid = (int)SYS(gettid);
    /* Before Linux 5.9 the table starts as a copy of the program's, which may be full.  */
    for (int fd = STDIN_FILENO; own_table && fd <= STDERR_FILENO; fd++)
        SYS(close, fd);
    call->job(call->data);
    results_add_runtime_ns(sys_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

bool file_job_run(void (*job)(void *data), void *data)
{
    _Alignas(64) char stack[STACK_SIZE];
    struct side_thread thread = {0};
    struct call call = {job, data, 0};
    if (side_thread_start(&thread, run, &call, stack + sizeof stack) != 0)
        return false;
    side_thread_wait(&thread);
    /* The kernel counts the thread a little longer, and would refuse the program a call that needs
       a single one, such as unshare.  */
    for (_Atomic int nothing = 0; SYS(tgkill, state.pid, call.tid, 0) == 0;)
        sys_wait(&nothing, 0, EXIT_POLL_NS);
    return true;
}
