#include "runtime/process/lifecycle.h"

#include "runtime/base/diag.h"
#include "runtime/base/lock.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/base/thread_locals.h"
#include "runtime/objects/objects.h"
#include "runtime/output/child_profiles.h"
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

static atomic_bool exiting;

void lifecycle_end(void)
{
    control_exit();
    output_release_access();
}

void lifecycle_end_now(void)
{
    control_end_now(ENDING_EXIT, 0);
    output_release_access();
}

static void end_go_program(int status)
{
    lifecycle_end_now();
    SYS(exit_group, status);
}

static void restart_in_child(void)
{
    int saved_errno = errno;
    uint64_t mask = sys_block_signals();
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
    sys_set_signal_mask(mask);
    errno = saved_errno;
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
    pthread_atfork(child_profiles_before_fork, NULL, restart_in_child);
    at_quick_exit(lifecycle_end);
    thread_list_init((struct thread_list_observer){helper_count_thread, ended_threads_add});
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
    lifecycle_end();
}
#endif

void lifecycle_end_after_destructors(void)
{
#ifdef __GLIBC__
    /* glibc runs all objects' destructors from one exit handler, and this one next.  */
    if (register_at_exit(end_at_exit, NULL, NULL) == 0)
        return;
#endif
    lifecycle_end();
}
