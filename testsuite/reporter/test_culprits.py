"""Every report puts one stack down to the same function of the user's."""

from harness import PROFILED
from reporter.test_summary import verdict
from scenario import variants
from view_case import ViewCase

HELPER = """#include <pthread.h>
#include <time.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void helper_take(void) { pthread_mutex_lock(&lock); }
void helper_give(void) { pthread_mutex_unlock(&lock); }
void helper_work(void) {
    for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
        for (volatile int i = 0; i < 1000000; i++) continue;
}
"""
PROGRAM = """#include <pthread.h>
void helper_take(void), helper_give(void), helper_work(void);
void *lookup(void *none) { helper_take(); helper_give(); return none; }
void rebuild(void) { helper_work(); }
int main(void) {
    pthread_t thread;
    helper_take();
    pthread_create(&thread, 0, lookup, 0);
    rebuild();
    helper_give();
    return pthread_join(thread, 0);
}
"""


class Culprits(ViewCase):
    @variants({"library": [True, ["-g"]], "library_without_lines": [True, []],
               "object": [False, ["-g"]], "object_without_lines": [False, []]})
    def test_they_pass_over_code_that_was_built_elsewhere(self, is_shared, flags):
        """The helpers have neither lines nor hooks."""
        self.put("helper.c", HELPER.encode())
        self.put("app.c", PROGRAM.encode())
        helper = self.dir / ("libhelper.so" if is_shared else "helper.o")
        self.sh("gcc", "-fPIC", "-shared" if is_shared else "-c", "helper.c", "-o", helper)
        self.cc(self.dir / "app.c", helper, *PROFILED, "-O0", "-g0", *flags)
        self.app(env={"MCOUNTMT_CLOCK": "wall"})

        [lock] = self.json("--locks", "app")["locks"]
        self.assertEqual([lock[side][0]["function"] for side in ("holders", "waiters")],
                         ["rebuild", "lookup"])
        lost = self.json("--scaling", "--cpus=3", "app")["lost"]
        for kind in "lock", "serial":
            self.assertEqual(next(loss["function"] for loss in lost if loss["kind"] == kind), "rebuild")
        waits = self.json("--imbalance", "app")["waits"]
        self.assertEqual(next(wait["caller"] for wait in waits if wait["kind"] == "lock"), "lookup")
        self.assertRegex(verdict(self.mtgprof("--summary", "app").stdout), r"\brebuild takes")
