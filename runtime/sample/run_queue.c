#include "runtime/sample/run_queue.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/sys.h"
#include "runtime/base/text.h"

/* Tests name a file that is not there.  */
#ifndef RUN_QUEUE_FILE
#define RUN_QUEUE_FILE "schedstat"
#endif

enum {
    AVERAGED_WAKES = 8
};

static bool number_after(const char *text, const char *word, uint64_t *number)
{
    const char *digits = text_after(text, word);
    return text_parse_number(&digits, 10, number);
}

/* schedstat has the time run, the delay and the number of turns; or zeros, if it is turned off.  */
static void read_delay(struct run_queue_reading *reading, int tid)
{
    char line[80];
    uint64_t turns = 0;
    reading->has_delay = sys_read_task_file(tid, RUN_QUEUE_FILE, line, sizeof line) &&
                         number_after(line, " ", &reading->delay_ns) &&
                         number_after(text_after(line, " "), " ", &turns) && turns;
}

static bool read_queue(struct run_queue_reading *reading, int tid)
{
    /* The counts come last, after the lists of groups and CPUs.  */
    static char status[16 << 10];
    read_delay(reading, tid);
    if (!sys_read_task_file(tid, "status", status, sizeof status))
        return false;
    reading->is_runnable = *text_after(status, "\nState:\t") == 'R';
    const char *counts = text_after(status, "\nvoluntary_ctxt_switches:\t");
    return text_parse_number(&counts, 10, &reading->sleeps) &&
           number_after(counts, "\t", &reading->preemptions);
}

void run_queue_begin(struct run_queue *queue, int tid)
{
    queue->has_begun = read_queue(&queue->last, tid);
}

/* The kernel has one figure for both causes.  Where only one occurred there is no doubt, and those
   cases teach what a wake-up takes.  */
static struct ready_time split(struct run_queue *queue, uint64_t ns, uint64_t wakes,
                               uint64_t preemptions)
{
    if (wakes && !preemptions) {
        uint64_t before = queue->wake_ns ? queue->wake_ns : ns / wakes;
        queue->wake_ns = (before * (AVERAGED_WAKES - 1) + ns / wakes) / AVERAGED_WAKES;
        return (struct ready_time){ns, 0};
    }
    uint64_t each_ns = queue->wake_ns || !wakes ? queue->wake_ns : ns / (wakes + preemptions);
    uint64_t woken_ns = least(ns, wakes * each_ns);
    return (struct ready_time){woken_ns, ns - woken_ns};
}

struct ready_time run_queue_take(struct run_queue *queue, int tid, uint64_t off_cpu_ns)
{
    struct run_queue_reading now = {0}, last = queue->last;
    if (!read_queue(&now, tid))
        return (struct ready_time){0};
    bool was_runnable = last.is_runnable || !queue->has_begun;
    queue->last = now;
    queue->has_begun = true;

    uint64_t delay_ns = now.delay_ns - least(now.delay_ns, last.delay_ns);
    uint64_t sleeps = now.sleeps - last.sleeps, preemptions = now.preemptions - last.preemptions;
    /* A thread that never slept was ready whenever it did not run.  That needs no schedstat, and
       includes a delay that is not over yet, and time that a virtual machine's host took.  */
    if (was_runnable && now.is_runnable && !sleeps) {
        uint64_t paid_ns = queue->prepaid_ns + off_cpu_ns;
        queue->prepaid_ns = delay_ns ? 0 : paid_ns;
        return (struct ready_time){0, off_cpu_ns};
    }
    delay_ns -= least(delay_ns, queue->prepaid_ns);
    queue->prepaid_ns = 0;
    uint64_t waits = sleeps + !was_runnable;
    return split(queue, delay_ns, waits - least(waits, !now.is_runnable), preemptions);
}
