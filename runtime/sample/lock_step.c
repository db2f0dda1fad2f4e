#include "runtime/sample/lock_step.h"

#include "runtime/base/sys.h"
#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/port.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    /* A thread that drifts against the tick breaks its pattern once for each sweep of its cycle. */
    CADENCE_REPEATS = 32,
    /* By chance, under 2% of a thread's time lies in stretches that so many ticks miss.  */
    LONG_GAP_TICKS = 6
};

/* The kernel's struct rusage.  */
struct usage {
    unsigned long before_switches[16];
    unsigned long sleeps;
    unsigned long preemptions;
};

static void remember(uint32_t history[LOCK_STEP_HISTORY], uint32_t newest)
{
    for (size_t i = LOCK_STEP_HISTORY - 1; i > 0; i--)
        history[i] = history[i - 1];
    history[0] = newest;
}

/* How many more ticks are now known to be part of a long, repeating pattern.  */
static unsigned follow_cadence(struct lock_step *history, unsigned long sleeps, uint64_t tick_ns)
{
    uint64_t now = sys_clock_ns(CLOCK_MONOTONIC);
    uint64_t ticks = (now - history->woken_at_ns + tick_ns / 2) / tick_ns;
    uint32_t beat = (uint32_t)(ticks << 16 ^ sleeps);
    history->woken_at_ns = now;
    uint32_t longest = 0;
    for (size_t i = 0; i < LOCK_STEP_HISTORY; i++) {
        history->repeats[i] = history->beats[i] == beat ? history->repeats[i] + 1 : 0;
        longest = history->repeats[i] > longest ? history->repeats[i] : longest;
    }
    remember(history->beats, beat);
    return longest == CADENCE_REPEATS ? CADENCE_REPEATS : longest > CADENCE_REPEATS;
}

static bool has_stalled(struct lock_step *history, const ucontext_t *context)
{
    uint64_t hash = 0;
    for (unsigned number = 0; number < PORT_REGISTERS; number++) {
        uintptr_t value = 0;
        if (number != PORT_PC)
            memcpy(&value, (const char *)context + port_context_offset(number), sizeof value);
        hash = (hash ^ hash >> 32 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    }
    bool seen = false;
    for (size_t i = 0; i < LOCK_STEP_HISTORY; i++)
        seen |= history->registers[i] == (uint32_t)(hash >> 32);
    remember(history->registers, (uint32_t)(hash >> 32));
    return seen;
}

static bool is_in_spin_loop(const ucontext_t *context)
{
    uint8_t bytes[256];
    struct window text = WINDOW_OVER(bytes);
    struct window saved = window_in_place(context, sizeof *context);
    uintptr_t pc = 0;
    return port_context_pc(&saved, (uintptr_t)context, &pc) && code_is_spin_loop(&text, pc);
}

void lock_step_observe(struct lock_step *history, const ucontext_t *context, uint64_t now,
                       uint64_t ticked_ns, struct companion_sampling *sampling)
{
    struct usage usage = {.sleeps = history->sleeps, .preemptions = history->preemptions};
    SYS(getrusage, RUSAGE_THREAD, &usage);
    uint64_t *counts = sampling->counts;
    counts[SAMPLING_TICKED_NS] += ticked_ns;
    if (now - history->cpu_ns > ticked_ns + LONG_GAP_TICKS * sampling->tick_ns)
        counts[SAMPLING_UNTICKED_NS] += now - history->cpu_ns;
    history->cpu_ns = now;
    counts[SAMPLING_TICKS]++;
    bool is_preempted = usage.preemptions != history->preemptions;
    counts[SAMPLING_PREEMPTED] += is_preempted;
    counts[SAMPLING_WOKEN] += usage.sleeps != history->sleeps;
    if (usage.sleeps != history->sleeps)
        counts[SAMPLING_IN_CADENCE] +=
            follow_cadence(history, usage.sleeps - history->sleeps, sampling->tick_ns);
    else
        counts[SAMPLING_STALLED] += has_stalled(history, context) ||
                                    (is_preempted && sampling->refusal && is_in_spin_loop(context));
    history->sleeps = usage.sleeps;
    history->preemptions = usage.preemptions;
}
