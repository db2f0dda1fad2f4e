#include "runtime/process/control.h"

#include "runtime/base/lock.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/count/counter.h"
#include "runtime/objects/objects.h"
#include "runtime/output/results.h"
#include "runtime/thread/hold.h"
#include "runtime/thread/thread_list.h"

#include <errno.h>

/* Guarded by the control lock.  */
static bool final;   /* the profile was written at an exit, and nothing more is recorded */
static bool written; /* to the usual path */
static bool tried_exec;
static bool handed_over;

static void run(enum lock_manner manner, void (*work)(void *), void *data)
{
    if (state_in_charge())
        lock_run(manner, work, data);
}

static void set_recording(bool on)
{
    if (!final && on != state_recording()) {
        thread_list_hold_looks();
        results_run_clocks(on);
        state.epoch++;
        thread_list_allow_looks();
    }
    counter_switch(state_recording());
}

static void record(void *on)
{
    set_recording(*(bool *)on);
}

void control_record(bool on)
{
    run(LOCK_WAIT, record, &on);
}

static void reset(void *unused)
{
    (void)unused;
    thread_list_hold_looks();
    results_reset();
    state.epoch += 2;
    thread_list_allow_looks();
}

void control_reset(void)
{
    run(LOCK_WAIT, reset, NULL);
}

struct dump {
    struct output_request request;
    long error;
};

static void dump(void *data)
{
    struct dump *dump = data;
    bool usual_path = !dump->request.path;
    if (final && usual_path)
        return;
    dump->request.first = usual_path && !written;
    dump->error = output_write(&dump->request);
    written |= usual_path;
}

long control_dump(const char *path, bool unasked)
{
    if (!state_in_charge())
        return -ENOSYS;
    struct dump work = {.request = {.path = path, .ending = ENDING_SNAPSHOT, .unasked = unasked}};
    lock_run(LOCK_WAIT, dump, &work);
    return work.error;
}

/* Starts again from zero, so that nothing counts twice if the exec fails.  A search of PATH fails
   many times over, and has nothing to add each time.  */
static bool hand_over(const struct output_request *request)
{
    if (handed_over && results_are_empty())
        return true;
    if (!output_hand_over(request))
        return false;
    reset(NULL);
    handed_over = true;
    return true;
}

static void end(void *data)
{
    struct output_request *request = data;
    if (final)
        return;
    if (request->ending != ENDING_SIGNAL)
        settings_reread_prefix();
    if (request->ending == ENDING_EXIT)
        counter_switch(false);
    /* A child that was only forked to exec leaves no files, even if the exec fails.  */
    tried_exec |= request->ending == ENDING_EXEC;
    if (!state.forked || written || !tried_exec || !results_are_trivial() || !hand_over(request)) {
        request->first = !written;
        output_write(request);
        written = true;
    }
    if (request->ending == ENDING_EXIT) {
        set_recording(false);
        final = true;
    }
}

void control_end(enum companion_ending ending, int signal)
{
    struct output_request request = {.ending = ending, .signal = signal};
    run(ending == ENDING_SIGNAL ? LOCK_LAST : LOCK_WAIT, end, &request);
}

void control_exit(void)
{
    if (!state_in_charge())
        return;
    hold_wait();
    hold_endings();
    control_end(ENDING_EXIT, 0);
    hold_finish();
}

void control_end_now(enum companion_ending ending, int signal)
{
    if (!state_in_charge())
        return;
    /* A signal that comes during the write must not run a handler or change the status.  */
    sys_block_signals();
    /* An ending that another thread has begun came first.  */
    hold_wait();
    hold_others();
    control_end(ending, signal);
    hold_finish();
}

static void reopen(void *unused)
{
    (void)unused;
    if (!final)
        return;
    final = false;
    reset(NULL);
    set_recording(true);
}

void control_reopen(void)
{
    run(LOCK_WAIT, reopen, NULL);
}

static void unloaded(void *data)
{
    uintptr_t leaving = *(uintptr_t *)data;
    if (leaving || objects_any_unloaded()) {
        results_collect_calls();
        objects_forget_unloaded(leaving);
    }
}

void control_unloaded(uintptr_t leaving)
{
    run(LOCK_WAIT, unloaded, &leaving);
}

void control_after_fork(void)
{
    written = tried_exec = handed_over = false;
    hold_after_fork();
    /* The fork may have caught another thread between the epoch and the gate.  */
    counter_switch(state_recording());
}
