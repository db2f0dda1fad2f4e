/* Charges for time off the CPU that was measured, but that no look saw.

   Most short waits begin and end between two looks.  The time of each goes to a stand-in: one of
   the latest waits of about the same length that a look did meet.  Looks favour long waits, but
   among those of one length they are fair.

   All zeros is empty.  Context: as for waits_sample, holding the claim on STACKS.  */
#ifndef RUNTIME_SAMPLE_OFF_CPU_H
#define RUNTIME_SAMPLE_OFF_CPU_H

#include "runtime/sample/stack_tree.h"

enum {
    /* Each class of waits is twice as long as the one before.  */
    OFF_CPU_CLASSES = 12,
    OFF_CPU_SHORTEST_NS = 16000,
    OFF_CPU_STAND_INS = 3 /* for each class */
};

/* In place of a node: a wait that is none of those seen so far.  Its time stays unsampled.  */
#define OFF_CPU_UNKNOWN UINT32_MAX

/* The time of some waits.  */
struct wait_time {
    uint64_t blocked_ns;
    uint64_t woken_ns; /* in line for a CPU after them */
};

struct off_cpu {
    struct stand_in {
        uint32_t node, weight;
    } stand_ins[OFF_CPU_CLASSES][OFF_CPU_STAND_INS];
    struct wait_time owed[OFF_CPU_CLASSES]; /* for want of a stand-in */
    /* Too little to charge so far.  */
    uint64_t blocked_ns, woken_ns, preempted_ns;
};

/* The class of a wait that took LENGTH_NS.  */
unsigned off_cpu_class(uint64_t length_ns);

/* A look, GAP_NS after the one before, met a wait at NODE that took LENGTH_NS in all.  It is a
   fair draw unless the look may have caused it, or made it so long.  */
void off_cpu_note_wait(struct off_cpu *off_cpu, uint32_t node, uint64_t length_ns, uint64_t gap_ns,
                       bool is_fair);

/* Charge waits of the class RANK that no look met, which were over by the monotonic clock's END_NS.
 */
void off_cpu_charge_unseen(struct off_cpu *off_cpu, struct stack_tree *stacks, unsigned rank,
                           struct wait_time time, uint64_t end_ns);

/* The thread stood in line for a CPU for NS after its wait at NODE.  */
void off_cpu_charge_woken(struct off_cpu *off_cpu, struct stack_tree *stacks, uint32_t node,
                          uint64_t ns);

/* The kernel shows no pc for a preempted thread, but its latest sample is a fair draw.  */
void off_cpu_charge_preempted(struct off_cpu *off_cpu, struct stack_tree *stacks, uint64_t ns);

#endif
