#include "runtime/base/side_thread.h"

#include "runtime/base/real_libc.h"
#include "runtime/base/sys.h"

#include <errno.h>
#include <sched.h>

enum {
    /* Untraced, because a debugger would take a thread without TLS for its creator.  */
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                   CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_UNTRACED,
    /* The kernel's wake-up at a thread's end is not a private one.  */
    SHARED_FUTEX_WAIT = 0
};

static int run(void *data)
{
    struct side_thread *thread = data;
    thread->job(thread->data, sys_unshare_descriptors());
    /* If this returned, older versions of glibc's clone would end the whole process.  */
    return (int)SYS(exit, 0);
}

long side_thread_start(struct side_thread *thread, void (*job)(void *data, bool own_table),
                       void *data, void *stack_top)
{
    thread->job = job;
    thread->data = data;
    int saved_errno = errno;
    int result = real_libc()->bare_clone(run, stack_top, THREAD_FLAGS, thread, &thread->tid, NULL,
                                         &thread->tid);
    /* musl's internal version returns -errno.  */
    long error = result == -1 ? -errno : result < 0 ? result : 0;
    errno = saved_errno;
    return error;
}

void side_thread_wait(struct side_thread *thread)
{
    for (int tid; (tid = thread->tid) != 0;)
        SYS(futex, &thread->tid, SHARED_FUTEX_WAIT, tid, NULL);
}
