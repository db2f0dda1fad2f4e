"""Which threads are peers, what they are called, and what counts as their waiting."""

import json

from encoders import WAITING
from made_up_run import RunCase
from view_case import by

NAMES = ("main", "launch", "squeeze", "output", "deflate", "checksum", "worker", "share", "crunch",
         "mix", "load", "pop", "pthread_cond_wait", "pthread_barrier_wait", "pthread_join",
         "pthread_mutex_lock", "__lll_lock_wait", "__futex_wait")


class Roles(RunCase):
    def setUp(self):
        super().setUp()
        self.program(*NAMES)

    def start(self, routine, *threads, main=None):
        self.write(self.thread(main or {"main": 10}, {"main load": 1}),
                   *(self.thread(stacks, start=routine, tid=tid)
                     for tid, stacks in enumerate(threads, 2)))

    def imbalance(self):
        return json.loads(self.text("--imbalance", "--format=json"))

    def savings(self):
        return {row["name"]: (row["peers"], row["saving_seconds"])
                for row in self.imbalance()["functions"] if row["saving_seconds"]}

    def compressor(self):
        self.start("launch", {"launch squeeze deflate": 300, "launch squeeze checksum": 100},
                   {"launch squeeze deflate": 300, "launch squeeze checksum": 100},
                   {"launch output checksum": 20})

    def test_one_start_routine_does_not_make_peers(self):
        self.compressor()
        self.assertEqual(self.savings(), {})
        self.assertEqual([(thread.data["start"], thread.data["role"], thread.data["label"])
                          for thread in self.report("--per-thread").threads],
                         [("", "main", "app (1)"), ("launch", "squeeze", "squeeze (2)"),
                          ("launch", "squeeze", "squeeze (3)"), ("launch", "output", "output (4)")])

    def test_one_report_for_a_pool(self):
        self.compressor()
        text = self.text("-b", "-p", "--thread=squeeze")
        self.assertEqual([line for line in text.splitlines() if "====" in line],
                         ["==== 2 threads app in squeeze: 0.80 s ===="])
        self.assertEqual(self.text("-p", "--thread=squeeze", "--per-thread").count("==== Thread"), 2)
        self.assertEqual(self.text("-p", "--thread=2", "--thread=3").count("==== Thread"), 2)
        self.assertEqual([thread.data["label"] for thread in self.report("--thread=out*").threads],
                         ["output (4)"])

    def test_an_idle_worker_is_a_peer(self):
        self.start("worker", {"worker crunch": 300}, {"worker crunch": 300}, {})
        self.assertEqual(self.savings(), {"worker": (3, 0.1), "crunch": (3, 0.1)})

    def test_main_is_a_peer_only_in_its_share(self):
        self.start("worker", {"worker crunch": 100},
                   main={"main load crunch": 900, "main worker crunch": 300})
        self.assertEqual(self.savings(), {"worker": (2, 0.1), "crunch": (2, 0.1)})

    def test_a_finding_is_shown_once(self):
        self.start("worker", {"worker share crunch": 700, "worker share mix": 500},
                   {"worker share crunch": 100, "worker share mix": 100})
        self.assertEqual({row["name"] for row in self.imbalance()["functions"] if row["repeat"]},
                         {"worker", "share"})
        rows = self.table("--imbalance", title="Work by function")
        self.assertEqual([row.split()[-2:] for row in rows[:4]],
                         [["(2)", "crunch"], ["from", "share"], ["(2)", "mix"], ["from", "share"]])

    def test_kinds_of_waiting(self):
        thread = self.thread({"worker pthread_mutex_lock": 70,
                              "worker pthread_mutex_lock __lll_lock_wait": 10}, start="worker", tid=2)
        for call, ms in ("cond_wait", 400), ("barrier_wait", 300), ("join", 200), ("mutex_lock", 100):
            thread.sample(*map(self.place, ["worker", f"pthread_{call}", "__futex_wait"]), ms=ms,
                          kind=WAITING)
        self.write(self.thread({"main": 10}, {"main load": 1}), thread, clock=1)
        report = self.imbalance()
        self.assertEqual([(wait["kind"], wait["seconds"]) for wait in report["waits"]],
                         [("condition", 0.4), ("barrier", 0.3), ("join", 0.2), ("lock", 0.11)])
        self.assertEqual(by("tid", report["peers"])[2]["working_seconds"], 0.07)
