#include "runtime/process/control.h"

#include "runtime/base/lock.h"
#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"
#include "runtime/output/results.h"

#include <errno.h>

/* The control lock's.  */
static bool final;
static bool written;
static bool tried_exec;

static void run(enum lock_manner manner, void (*work)(void *), void *data)
{
    if (state_in_charge())
        lock_run(manner, work, data);
}

static void press(void *data)
{
    enum stopwatch_action action = *(enum stopwatch_action *)data;
    if (action == STOPWATCH_RESET) {
        results_press(action);
        state.epoch += 2;
        return;
    }
    bool start = action == STOPWATCH_START;
    if (!final && start != state_recording()) {
        results_press(action);
        state.epoch++;
    }
    /* A hook that finds the gate closed must find itself idle, so that is set first, for good.  */
    intptr_t offset = (intptr_t)((uintptr_t)&hook_view - arch_thread_pointer());
    if (state_recording())
        hook_gate = offset;
    hook_idle = true;
    if (!state_recording())
        hook_gate = 0;
}

void control_press(enum stopwatch_action action)
{
    run(LOCK_WAIT, press, &action);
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

static void end(void *data)
{
    struct output_request *request = data;
    if (final)
        return;
    if (request->ending != ENDING_SIGNAL)
        settings_reread_prefix();
    /* A child that was only forked to exec leaves nothing, even if the exec fails.  */
    tried_exec |= request->ending == ENDING_EXEC;
    if (!state.forked || written || !tried_exec || !results_are_trivial()) {
        request->first = !written;
        output_write(request);
        written = true;
    }
    if (request->ending == ENDING_EXIT) {
        press(&(enum stopwatch_action){STOPWATCH_STOP});
        final = true;
    }
}

void control_end(enum companion_ending ending, int signal)
{
    struct output_request request = {.ending = ending, .signal = signal};
    run(ending == ENDING_SIGNAL ? LOCK_LAST : LOCK_WAIT, end, &request);
}

static void reopen(void *unused)
{
    (void)unused;
    if (!final)
        return;
    final = false;
    press(&(enum stopwatch_action){STOPWATCH_RESET});
    press(&(enum stopwatch_action){STOPWATCH_START});
}

void control_reopen(void)
{
    run(LOCK_WAIT, reopen, NULL);
}

static void unloaded(void *data)
{
    uintptr_t leaving = *(uintptr_t *)data;
    if (leaving || objects_any_unloaded()) {
        results_settle();
        objects_forget_unloaded(leaving);
    }
}

void control_unloaded(uintptr_t leaving)
{
    run(LOCK_WAIT, unloaded, &leaving);
}

void control_after_fork(void)
{
    written = tried_exec = false;
    /* The fork may have caught another thread between the epoch and the gate.  */
    press(&(enum stopwatch_action){state_recording() ? STOPWATCH_START : STOPWATCH_STOP});
}
