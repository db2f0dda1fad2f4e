#include "runtime/sample/run_queue.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/state.h"
#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <string.h>

enum {
    /* The estimate of a wake-up starts here, and moves by this part of itself.  */
    USUAL_WAKE_NS = 20000,
    WAKE_STEP_SHARE = 4,
    FASTEST_WAKE_NS = 500,
    /* Stays in the run queue of a busy machine, fitted to what the switch log says of them.  A few
       slow wake-ups put their mean far above their median, and looks meet the long stays.  */
    USUAL_STAY_NS = 500000,
    MEAN_WAKE_FACTOR = 4,
    MET_STAY_NS = 4000000,
    FRACTION_UNIT = 1024,
    /* A delay below this can wait for the next reading.  */
    SLIGHT_DELAY_NS = 250000,
    /* The counts of context switches lie within so many bytes of the end of the status file.  */
    STATUS_TAIL = 256
};

/* schedstat has the time run and then the delay.  */
uint64_t run_queue_delay_ns(int tid)
{
    char line[80];
    const char *at = sys_read_task_file(tid, "schedstat", line, sizeof line) ? line : "";
    at = text_after(at, " ");
    uint64_t ns = 0;
    return text_parse_number(&at, 10, &ns) ? ns : 0;
}

/* Why a thread that was as LAST says is now in the run queue.  */
static enum thread_state queued_state(const struct run_queue_reading *last,
                                      const struct run_queue_reading *now, bool has_wait_frames)
{
    if (now->preemptions != last->preemptions && !(now->sleeps != last->sleeps && has_wait_frames))
        return THREAD_PREEMPTED;
    if (now->sleeps != last->sleeps || last->state == THREAD_ASLEEP)
        return THREAD_WOKEN;
    return last->state;
}

static bool read_status(struct run_queue_reading *now, const struct run_queue_reading *last,
                        int tid, bool has_wait_frames)
{
    /* With room for long lists of groups and CPUs.  */
    static char status[16 << 10];
    uint64_t cpu_ns = sys_clock_ns(sys_thread_clock(tid));
    if (!sys_read_task_file(tid, "status", status, sizeof status))
        return false;
    size_t length = strlen(status);
    const char *at =
        text_after(status + length - least(length, STATUS_TAIL), "\nvoluntary_ctxt_switches:\t");
    if (!text_parse_number(&at, 10, &now->sleeps))
        return false;
    at = text_after(at, "\t");
    if (!text_parse_number(&at, 10, &now->preemptions))
        return false;
    if (*text_after(status, "\nState:\t") != 'R')
        now->state = THREAD_ASLEEP;
    else if (sys_clock_ns(sys_thread_clock(tid)) == cpu_ns)
        now->state = queued_state(last, now, has_wait_frames);
    return true;
}

void run_queue_begin(struct run_queue *queue, int tid)
{
    struct run_queue_reading now = {.delay_ns = run_queue_delay_ns(tid)};
    read_status(&now, &queue->last, tid, false);
    queue->last = now;
}

/* The likely time of COUNT stays of EACH_NS, where the last look MET the first.  */
static uint64_t weigh(uint64_t count, uint64_t each_ns, bool met)
{
    return count && met ? (count - 1) * each_ns + MET_STAY_NS : count * each_ns;
}

/* The kernel has one figure, NS, for both causes.  Where only one occurred there is no doubt, and
   those cases teach the median of a wake-up.  Otherwise NS is shared by what is likely, given the
   thread's state BEFORE.  */
static struct ready_time split(struct run_queue *queue, uint64_t ns, uint64_t wakes,
                               uint64_t preemptions, enum thread_state before)
{
    if (queue->wake_ns < FASTEST_WAKE_NS)
        queue->wake_ns = queue->wake_ns ? FASTEST_WAKE_NS : USUAL_WAKE_NS;
    if (!wakes)
        return (struct ready_time){0, ns};
    if (!preemptions) {
        uint64_t step_ns = queue->wake_ns / WAKE_STEP_SHARE;
        queue->wake_ns += ns / wakes > queue->wake_ns ? step_ns : -step_ns;
        return (struct ready_time){ns, 0};
    }
    state_lose(LOSS_UNLOGGED_US, ns / 1000);
    uint64_t woken = weigh(wakes, least(queue->wake_ns * MEAN_WAKE_FACTOR, USUAL_STAY_NS),
                           before == THREAD_WOKEN);
    uint64_t preempted = weigh(preemptions, USUAL_STAY_NS, before == THREAD_PREEMPTED);
    uint64_t woken_ns = ns * (woken * FRACTION_UNIT / (woken + preempted)) / FRACTION_UNIT;
    return (struct ready_time){woken_ns, ns - woken_ns};
}

/* How many stays in the run queue ended, of those that BEGAN and the one that WAS going on.  */
static uint64_t ended(uint64_t began, bool was_going_on, bool goes_on)
{
    return began + was_going_on - least(began + was_going_on, goes_on);
}

struct ready_time run_queue_take(struct run_queue *queue, int tid, uint64_t off_cpu_ns,
                                 bool is_blocked, bool has_wait_frames)
{
    struct run_queue_reading now = {.delay_ns = run_queue_delay_ns(tid)}, last = queue->last;
    uint64_t delay_ns = now.delay_ns - least(now.delay_ns, last.delay_ns);
    if ((is_blocked && delay_ns < SLIGHT_DELAY_NS) ||
        !read_status(&now, &last, tid, has_wait_frames))
        return (struct ready_time){0};
    queue->last = now;
    uint64_t sleeps = now.sleeps - last.sleeps, preemptions = now.preemptions - last.preemptions;
    uint64_t unpaid_ns = delay_ns - least(delay_ns, queue->prepaid_ns);

    /* A thread that never slept was ready whenever it did not run.  That needs no schedstat, and
       includes a delay that is not over yet, and time that a virtual machine's host took.  */
    if (!sleeps && last.state != THREAD_ASLEEP && now.state != THREAD_ASLEEP) {
        uint64_t ns = off_cpu_ns > unpaid_ns ? off_cpu_ns : unpaid_ns;
        if (now.state == THREAD_RUNNING)
            queue->prepaid_ns = 0;
        else
            queue->prepaid_ns = delay_ns ? ns - unpaid_ns : queue->prepaid_ns + ns;
        uint64_t woken_ns = last.state != THREAD_WOKEN ? 0 : preemptions ? unpaid_ns : ns;
        return (struct ready_time){woken_ns, ns - woken_ns};
    }
    queue->prepaid_ns = 0;
    uint64_t wakes = ended(sleeps, last.state == THREAD_ASLEEP || last.state == THREAD_WOKEN,
                           now.state == THREAD_ASLEEP || now.state == THREAD_WOKEN);
    preemptions = ended(preemptions, last.state == THREAD_PREEMPTED, now.state == THREAD_PREEMPTED);
    return split(queue, unpaid_ns, wakes, preemptions, last.state);
}

void run_queue_give_back(struct run_queue *queue, uint64_t ns)
{
    queue->last.delay_ns -= least(queue->last.delay_ns, ns);
}
