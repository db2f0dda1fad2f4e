/* Wrappers that see a thread begin, so that it is sampled even if it never reaches a hook.  */
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/process/copies.h"
#include "runtime/sample/sampler.h"
#include "runtime/thread/thread_list.h"

#include <errno.h>
#include <sched.h>
#include <stdarg.h>

static void *begin_posix_thread(void *data)
{
    struct thread *thread = data;
    void *(*routine)(void *) = (void *(*)(void *))thread->routine;
    void *argument = thread->argument;
    thread_attach(thread);
    return routine(argument);
}

static int create(pthread_t *id, const pthread_attr_t *attributes, void *(*begin)(void *),
                  uintptr_t routine, void *argument)
{
    /* A library's constructor may run before ours.  */
    copies_start();
    struct thread *thread = state_in_charge() ? thread_prepare(routine, argument) : NULL;
    /* A C11 routine will do as it is: libc's thrd_join keeps only an int of its result.  */
    int error =
        thread ? real_libc()->pthread_create(id, attributes, begin, thread)
               : real_libc()->pthread_create(id, attributes, (void *(*)(void *))routine, argument);
    if (thread && error)
        thread_cancel(thread);
    /* Such a thread is first seen at a hook, if it reaches one.  */
    if (!thread && !error && state_in_charge())
        state_lose(LOSS_STARTS, 1);
    /* libc may just have installed its handler.  */
    if (state.pid)
        sampler_claim_signal();
    return error;
}

PUBLIC int pthread_create(pthread_t *restrict newthread, const pthread_attr_t *restrict attr,
                          void *(*start_routine)(void *), void *restrict arg)
{
    return create(newthread, attr, begin_posix_thread, (uintptr_t)start_routine, arg);
}

/* Before glibc 2.28 this name is not libc's, and some other library of the program may have it.  */
#if __has_include(<threads.h>)
#include <threads.h>

static void *begin_c11_thread(void *data)
{
    struct thread *thread = data;
    thrd_start_t routine = (thrd_start_t)thread->routine;
    void *argument = thread->argument;
    thread_attach(thread);
    return (void *)(intptr_t)routine(argument);
}

PUBLIC int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
    int error = create((pthread_t *)thr, NULL, begin_c11_thread, (uintptr_t)func, arg);
    if (error == ENOMEM)
        return thrd_nomem;
    return error ? thrd_error : thrd_success;
}
#endif

PUBLIC int clone(int (*fn)(void *), void *child_stack, int flags, void *arg, ...)
{
    va_list list;
    va_start(list, arg);
    void *parent_tid = va_arg(list, void *);
    void *tls = va_arg(list, void *);
    void *child_tid = va_arg(list, void *);
    va_end(list);
    if ((flags & (CLONE_VM | CLONE_VFORK | CLONE_SETTLS)) == CLONE_VM && state_in_charge())
        thread_share_tls();
    /* musl's internal version returns -errno.  */
    int result = real_libc()->clone(fn, child_stack, flags, arg, parent_tid, tls, child_tid);
    return result < -1 ? libc_result(result) : result;
}
