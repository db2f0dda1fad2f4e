#include "gmonfmt/companion/loss.h"

const struct loss_kind loss_kinds[LOSS_KINDS] = {
    [LOSS_CALLS] = {.key = "calls",
                    .message = "calls that were not counted, for want of memory",
                    .at_exit = "calls not counted (no memory)",
                    .reset_clears = true},
    [LOSS_SAMPLES] = {.key = "samples",
                      .message = "samples that were lost, for want of memory",
                      .at_exit = "samples not stored (no memory)",
                      .reset_clears = true},
    [LOSS_THREADS] = {.key = "threads",
                      .message = "threads whose calls were counted as the first thread's",
                      .at_exit = "threads without a record (no memory)"},
    [LOSS_TIMERS] = {.key = "timers",
                     .message =
                         "threads that had no timer (see ulimit -i), and whose time is <unsampled>",
                     .at_exit = "threads not sampled (no timer; see ulimit -i)"},
    [LOSS_SHORTENED_STACKS] = {.key = "shortened_stacks",
                               .message = "samples whose stack was shortened at the cap on memory",
                               .at_exit = "samples whose stack was shortened (no memory)",
                               .reset_clears = true},
    [LOSS_RATE] = {.key = "rate",
                   .message = "threads sampled below MCOUNTMT_RATE, for want of perf_event_open"},
    [LOSS_WAITS] = {.key = "waits",
                    .message = "looks at a waiting thread that failed",
                    .reset_clears = true},
    [LOSS_AMBIGUOUS_OBJECTS] = {.key = "ambiguous_objects",
                                .message =
                                    "unloaded libraries whose data may be mixed with another's"},
    [LOSS_OBJECTS] = {.key = "objects",
                      .message = "libraries that were not recorded, and are shown as <unknown>"},
    [LOSS_WRITES] = {.key = "writes",
                     .message = "earlier attempts to write the profile that failed",
                     .at_exit = "failed attempts to write it"},
    /* The CPU time given to samples that came after a long gap.  */
    [LOSS_GAP_MS] = {.key = "gap_ms", .reset_clears = true},
    [LOSS_CONFINED] = {.key = "confined",
                       .message = "processes whose profile ends early, where they installed a "
                                  "seccomp filter too strict for the profiler",
                       .at_exit = "profiles that end here (seccomp filter too strict)"},
    [LOSS_FILTERED_THREADS] = {.key = "filtered_threads",
                               .message =
                                   "threads whose time under a seccomp filter is <unsampled>",
                               .at_exit = "threads not sampled (seccomp filter)"},
    [LOSS_KERNEL_TIME] = {.key = "kernel_time",
                          .message = "threads with much time in the kernel, which is <unsampled> "
                                     "because this kernel cannot sample it safely"},
    [LOSS_SWITCHES] = {.key = "switches",
                       .message = "context switches that came too fast for the kernel's log, and "
                                  "whose waits are estimated from the others",
                       .reset_clears = true},
    /* Time ready to run that may have followed a wait or a preemption, for want of that log.  */
    [LOSS_UNLOGGED_US] = {.key = "unlogged_us", .reset_clears = true},
    /* Waits of a length that no look met, in threads that wait in several places.  */
    [LOSS_UNMET_US] = {.key = "unmet_us", .reset_clears = true},
    [LOSS_STARTS] = {.key = "starts",
                     .message = "threads whose start routine and first samples were lost, for want "
                                "of memory",
                     .at_exit = "threads whose start was missed (no memory)"},
};
