"""Memory that is scarce goes to the program."""

import os
import resource

from harness import PROFILED
from scenario import PLAIN, Scenario, variants

LIMIT = 8 << 20
NOBODY = 65534


class Footprint(Scenario):
    def locked(self, *flags, env=None):
        if 0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < LIMIT:
            self.skipTest("needs 8 MiB of lockable memory")
        self.dir.chmod(0o777)
        self.cc("locked_memory.c", *flags)
        return self.figures(
            env=env, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (LIMIT, LIMIT)),
            **({"user": NOBODY} if os.geteuid() == 0 else {}))

    @variants({"dynamic": [], "static": ["-static"]})
    def test_locked_memory(self, *link):
        plain = self.locked(*PLAIN, *link)
        profiled = self.locked(*PROFILED, *link)
        self.assertTrue(16 <= plain["threads"] < 64, plain)
        # The runtime's tables of constants are locked with the program's.
        self.assertGreaterEqual(profiled["threads"], plain["threads"] - 1)
        self.assertLess(profiled["kib"] - plain["kib"], 100)
        self.assertCalls({"rest": profiled["threads"]})

    def test_helper_threads_leave_room_to_lock(self):
        profiled = self.locked(*PROFILED, env={"MCOUNTMT_CLOCK": "wall", "MCOUNTMT_FLUSH": "100"})
        self.assertGreaterEqual(profiled["threads"], 16)
