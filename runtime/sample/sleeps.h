/* The time off the CPU of a thread that has a switch log.  Each sleep's length is known, so looks
   only say where it was.  Context: as for waits_sample.  */
#ifndef RUNTIME_SAMPLE_SLEEPS_H
#define RUNTIME_SAMPLE_SLEEPS_H

#include "runtime/sample/off_cpu.h"
#include "runtime/sample/switch_log.h"

/* A sleep that a look has met.  */
struct sighting {
    uint32_t node; /* 0 for none, or OFF_CPU_UNKNOWN */
    uint64_t start_ns;
    uint64_t gap_ns;     /* before the first look that met it */
    uint64_t look_ns;    /* when that look began, which may be before START_NS */
    uint64_t seen_ns;    /* it was still blocked then */
    uint64_t charged_ns; /* up to when */
};

/* All zeros for a thread without a log.  */
struct sleeps {
    struct switch_log log;
    struct sighting sighting; /* if that sleep is going on */
    uint64_t at_ns, cpu_ns;   /* the clocks when the log was last read */
    int64_t budget_ns;        /* what they show off the CPU, and is not charged yet */
    uint64_t delay_ns;        /* the kernel's figure, as far as it is accounted for */
};

static inline bool sleeps_are_logged(const struct sleeps *sleeps)
{
    return sleeps->log.mapping;
}

/* Try to account for the thread TID from AT_NS on, when its CPU clock read CPU_NS, and it was
   asleep if IS_ASLEEP, at NODE if that is not 0.  */
void sleeps_begin(struct sleeps *sleeps, int tid, uint64_t at_ns, uint64_t cpu_ns, bool is_asleep,
                  uint32_t node);

/* Charge all that has happened to the thread TID, and a sample to FOUND if it has a node.  If the
   log proves useless, this ends it.  */
void sleeps_settle(struct sleeps *sleeps, int tid, struct sighting found, struct off_cpu *off_cpu,
                   struct stack_tree *stacks);

void sleeps_end(struct sleeps *sleeps);

#endif
