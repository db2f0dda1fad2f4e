"""What a thread and a sample cost, by their number of system calls, which no load changes."""

import re
import statistics
from collections import defaultdict

from harness import PROFILED
from scenario import PLAIN, Scenario

THREADS = 200


class SystemCalls(Scenario):
    def trace(self, *arguments):
        """The names of the calls in each thread, and apart from those, in each signal handler."""
        self.need("strace")
        self.sh("strace", "-f", "-qq", "-s0", "-o", "trace", "./app", *arguments,
                env={"MCOUNTMT_SAMPLER": "tick"})
        threads, handlers, running = defaultdict(list), [], {}
        for tid, name in re.findall(r"(?m)^(\d+) +(--- SIG|\w+(?=\())",
                                    (self.dir / "trace").read_text()):
            if name == "--- SIG":
                running[tid] = []
            elif name == "rt_sigreturn":
                handlers.append(running.pop(tid))
            else:
                running.get(tid, threads[tid]).append(name)
        return [*threads.values()], handlers

    def calls_in_a_thread(self, *flags):
        self.cc("brief.c", *flags)
        threads, _ = self.trace("threads", THREADS)
        self.assertGreater(len(threads), THREADS)
        # A thread that meets a tick makes a few more.
        return sorted(map(len, threads))[THREADS // 10]

    def test_a_short_thread_makes_few(self):
        plain = self.calls_in_a_thread(*PLAIN)
        self.assertLessEqual(self.calls_in_a_thread(*PROFILED) - plain, 17)
        self.assertCalls({"task": THREADS})

    def test_a_sample_at_a_new_pc_reads_little(self):
        self.cc("brief.c", *PROFILED)
        _, handlers = self.trace("code")
        samples = [calls for calls in handlers if "process_vm_readv" in calls]
        self.assertGreater(len(samples), 10)
        # The stack, the code, and of the tables their header, the index and two entries.
        self.assertLessEqual(
            statistics.median(calls.count("process_vm_readv") for calls in samples), 6)
        self.assertEqual(statistics.median(calls.count("gettid") for calls in samples), 1)
