#include "runtime/base/side_thread.h"

#include "runtime/base/real_libc.h"
#include "runtime/base/sys.h"
#include "runtime/base/thread_locals.h"

#include <errno.h>
#include <sched.h>

enum {
    THREAD_FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                   CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID,
    /* Room for all of the runtime's variables, and for what a debugger reads of libc's.  */
    TLS_MARGIN = 4096,
    POLL_NS = 50000,
    MOST_POLLS = 10000,
    /* The kernel's wake-up at a thread's end is not a private one.  */
    SHARED_FUTEX_WAIT = 0
};

/* The offsets from the thread pointer that a side thread may use.  */
static void find_tls(intptr_t *low, intptr_t *high)
{
    const intptr_t offsets[] = {thread_local_offset(&errno), thread_locals_offset};
    *low = *high = 0;
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++) {
        *low = offsets[i] < *low ? offsets[i] : *low;
        *high = offsets[i] > *high ? offsets[i] : *high;
    }
    *low = (*low - TLS_MARGIN) & -TLS_MARGIN;
    *high += TLS_MARGIN;
}

size_t side_thread_tls_size(void)
{
    intptr_t low, high;
    find_tls(&low, &high);
    return (size_t)(high - low);
}

void side_thread_give_tls(struct side_thread *thread, char *memory)
{
    intptr_t low, high;
    find_tls(&low, &high);
    thread->thread_pointer = memory - low;
    /* On x86 that is how the thread pointer is read.  */
    *(void **)thread->thread_pointer = thread->thread_pointer;
}

static int run(void *data)
{
    struct side_thread *thread = data;
    thread->job(thread->data, sys_unshare_descriptors());
    /* If this returned, older versions of glibc's clone would end the whole process.  SYS will not
       do, as it may refuse for a filter that binds only other threads.  */
    return (int)arch_syscall(SYS_exit, 0, 0, 0, 0, 0, 0);
}

long side_thread_start(struct side_thread *thread, void (*job)(void *data, bool own_table),
                       void *data, void *stack_top)
{
    thread->job = job;
    thread->data = data;
    /* A debugger would take a thread that borrows TLS for its creator.  */
    int flags = THREAD_FLAGS | (thread->thread_pointer ? CLONE_SETTLS : CLONE_UNTRACED);
    if (!filters_allow(&(struct system_call){SYS_clone, {flags}}) ||
        !filters_allow(&(struct system_call){SYS_exit, {0}}))
        return -EPERM;
    uint32_t room[4] = {0};
    int saved_errno = errno;
    int result =
        real_libc()->bare_clone(run, stack_top, flags, thread, &thread->tid,
                                arch_clone_tls(room, thread->thread_pointer), &thread->tid);
    /* musl's internal version returns -errno.  */
    long error = result == -1 ? -errno : result < 0 ? result : 0;
    errno = saved_errno;
    if (!error)
        thread->last_tid = result;
    return error;
}

void side_thread_wait(struct side_thread *thread)
{
    for (int tid; (tid = thread->tid) != 0;)
        SYS(futex, &thread->tid, SHARED_FUTEX_WAIT, tid, NULL);
}

void side_thread_wait_until_gone(struct side_thread *thread)
{
    int tid = thread->last_tid;
    _Atomic int nothing = 0;
    for (int polls = 0; tid && polls < MOST_POLLS && SYS(tgkill, SYS(getpid), tid, 0) == 0; polls++)
        sys_wait(&nothing, 0, POLL_NS);
    atomic_compare_exchange_strong(&thread->last_tid, &tid, 0);
}
