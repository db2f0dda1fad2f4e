// Usage: app threads|tbb [cured].  With threads: two even workers and two loggers that only sleep,
// each started by a lambda of its own.  With tbb, which needs -DWITH_TBB: one long task and many
// short ones, on two threads.  Prints the CPU time of the work, and the elapsed time.
#include "workload.h"

#include <chrono>
#include <thread>
#ifdef WITH_TBB
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

KEEP void crunch(double seconds)
{
    FOR_SECONDS(seconds) for (int i = 0; i < 20000; i++) FENCE();
}

KEEP void logger()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    FENCE();
}

int main(int argc, char **argv)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    if (MODE("threads")) {
        std::thread threads[] = {std::thread([] { crunch(0.2); }),
                                 std::thread([] { crunch(0.2001); }), std::thread([] { logger(); }),
                                 std::thread(logger)};
        for (std::thread &thread : threads)
            thread.join();
    }
#ifdef WITH_TBB
    if (MODE("tbb")) {
        tbb::global_control allowed(tbb::global_control::max_allowed_parallelism, 2);
        tbb::task_arena(2).execute([&] {
            tbb::parallel_for(0, 20, [&](int i) { crunch(argc > 2 ? 0.02 : i ? 0.003 : 0.343); });
            // Tiny loops, between which the worker spins.
            for (int round = 0; round < 500; round++) {
                tbb::parallel_for(0, 2, [](int) { FENCE(); });
                crunch(0.0001);
            }
        });
    }
#endif
    printf("work %f\nelapsed %f\n", MODE("tbb") ? 0.45 : 0.4, seconds_of(CLOCK_MONOTONIC) - start);
}
