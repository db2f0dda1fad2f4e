// Four threads each throw 2,000 exceptions through five frames that have destructors.
#include "workload.h"

#include <thread>
#include <vector>

#ifndef THROWS
#define THROWS 2000
#endif

struct Guard {
    KEEP ~Guard()
    {
        FENCE();
    }
};

static Guard global_guard;

KEEP void descend(int depth)
{
    Guard guard;
    if (depth == 1)
        throw depth;
    if (depth > 1)
        descend(depth - 1);
}

KEEP void recover()
{
    FENCE();
}

KEEP void attempt()
{
    thread_local Guard thread_guard;
    for (int i = 0; i < THROWS; i++) {
        try {
            descend(5);
        } catch (int) {
            recover();
        }
    }
}

int main()
{
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back(attempt);
    for (auto &thread : threads)
        thread.join();
}
