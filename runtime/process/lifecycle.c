#include "runtime/process/lifecycle.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/diag.h"
#include "runtime/base/lineage.h"
#include "runtime/base/lock.h"
#include "runtime/base/seccomp.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/thread_locals.h"
#include "runtime/objects/objects.h"
#include "runtime/output/ended_threads.h"
#include "runtime/output/output.h"
#include "runtime/output/results.h"
#include "runtime/process/control.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/process/go_program.h"
#include "runtime/process/helper_thread.h"
#include "runtime/sample/sampler.h"
#include "runtime/sample/signal_stack.h"
#include "runtime/thread/thread_list.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* atexit without the tie to this object, whose handlers have run by the time it is needed.  */
extern int register_at_exit(void (*)(void *), void *, void *) __asm__("__cxa_atexit");

enum {
    RESTART_STACK_SIZE = 64 << 10
};

static atomic_bool exiting;

/* The process is about to exit.  Async-signal-safe.  */
static void end_profile(void)
{
    lifecycle_notice_fork();
    control_exit();
    output_release_access();
}

void lifecycle_end_now(void)
{
    lifecycle_notice_fork();
    control_end_now(ENDING_EXIT, 0);
    output_release_access();
}

/* An exec that fails needs no repair.  */
void lifecycle_before_exec(void)
{
    control_end(ENDING_EXEC, 0);
    sampler_before_exec();
}

static void end_go_program(int status)
{
    lifecycle_end_now();
    PROGRAM_SYS(exit_group, status);
}

/* Context: signals blocked.  */
static void restart_in_child(void *unused)
{
    (void)unused;
    int saved_errno = errno;
    counter_acknowledge_fork();
    lineage_after_fork(state.pid);
    state.pid = (int)SYS(getpid);
    state.forked = true;
    memset(state.losses, 0, sizeof state.losses);
    lock_after_fork();
    objects_after_fork();
    helper_after_fork();
    results_after_fork();
    output_after_fork();
    control_after_fork();
    thread_list_after_fork();
    lineage_announce();
    errno = saved_errno;
}

void lifecycle_after_fork(void)
{
    if (state.withdrawn) {
        counter_acknowledge_fork();
        counter_switch(false);
    } else if (state.pid) {
        uint64_t mask = sys_block_signals();
        /* A hook in an earlier fork handler may have come first.  */
        if (counter_has_seen_fork() || !state_in_charge())
            restart_in_child(NULL);
        sys_set_signal_mask(mask);
    }
}

/* A hook's caller has live registers, and may have little stack.  */
void lifecycle_notice_fork(void)
{
    if (!counter_has_seen_fork())
        return;
    if (state.withdrawn) {
        lifecycle_after_fork();
        return;
    }
    uint64_t mask = sys_block_signals();
    bool is_due = counter_has_seen_fork() && SYS(gettid) == SYS(getpid);
    char *stack = is_due ? pages_new(RESTART_STACK_SIZE) : NULL;
    if (stack) {
        arch_call_preserving(NULL, restart_in_child, stack + RESTART_STACK_SIZE);
        pages_free(stack, RESTART_STACK_SIZE);
    }
    sys_set_signal_mask(mask);
}

static void init_results(void *unused)
{
    (void)unused;
    results_init();
}

static void init_tls(bool is_static)
{
    if (is_static) {
        thread_locals_init();
        counter_use_tls();
    } else {
        DIAG("libc has no static TLS for this plugin, so calls are counted but nothing is timed; "
             "use mtgprof --run");
    }
}

void lifecycle_begin(bool has_static_tls)
{
    diag_init();
    init_tls(has_static_tls);
    settings_init();
    /* That setting is the way out where a filter kills for a child.  */
    if (!settings.tick_only)
        seccomp_init();
    lineage_init();
    objects_init();
    if (go_program_lacks_libc()) {
        DIAG("a Go program that does not use libc cannot be profiled; link it with "
             "-ldflags=-linkmode=external");
        return;
    }
    go_program_catch_exit(end_go_program);
    unwind_init();
    output_init();
    signal_stack_init();
    sampler_init(thread_current_sampler);
    state.pid = (int)SYS(getpid);
    fatal_signals_init();
    pthread_atfork(output_before_fork, NULL, lifecycle_after_fork);
    counter_watch_for_forks(lifecycle_notice_fork);
    at_quick_exit(end_profile);
    thread_list_init((struct thread_list_observer){helper_count_thread, ended_threads_add});
    lineage_announce();
    lock_run(LOCK_WAIT, init_results, NULL);
    control_record(!settings.paused);
}

static void note_exit(void *unused)
{
    (void)unused;
    exiting = true;
}

void lifecycle_watch_for_exit(void)
{
    register_at_exit(note_exit, NULL, NULL);
}

/* Where the runtime is in a library, note_exit was registered before _mcleanup and has not run yet.
   Then a call from libc shows that exit is the caller.  */
void lifecycle_cleanup(uintptr_t return_address)
{
    uint32_t caller = place_object(objects_place(arch_code_address(return_address)));
    uint32_t libc = place_object(objects_place(arch_code_address((uintptr_t)register_at_exit)));
    if (!exiting && (caller == PLACE_EXECUTABLE || caller != libc))
        control_end(ENDING_EXIT, 0);
}

#ifdef __GLIBC__
static void end_at_exit(void *unused)
{
    (void)unused;
    end_profile();
}
#endif

void lifecycle_end_after_destructors(void)
{
#ifdef __GLIBC__
    /* glibc runs all objects' destructors from one exit handler, and this one next.  */
    if (register_at_exit(end_at_exit, NULL, NULL) == 0)
        return;
#endif
    end_profile();
}
