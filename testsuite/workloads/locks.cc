// A std::mutex and a std::shared_mutex are held while another thread wants them, and a future and a
// condition variable are waited for.  Prints the seconds that each lock was waited for, and
// those that its waiter stood in line for a CPU.
#include "queued.h"

#include <condition_variable>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <thread>

namespace store
{
std::mutex table_lock;
std::shared_mutex index_lock;
} // namespace store

static double table_waited, table_queued, index_waited, index_queued;

KEEP void lookup()
{
    double start = seconds_of(CLOCK_MONOTONIC);
    std::lock_guard<std::mutex> guard(store::table_lock);
    table_waited = seconds_of(CLOCK_MONOTONIC) - start;
    table_queued = seconds_queued();
}

KEEP void search()
{
    double start = seconds_of(CLOCK_MONOTONIC);
    std::shared_lock<std::shared_mutex> guard(store::index_lock);
    index_waited = seconds_of(CLOCK_MONOTONIC) - start;
    index_queued = seconds_queued();
}

KEEP void rebuild()
{
    std::unique_lock<std::mutex> table(store::table_lock);
    std::unique_lock<std::shared_mutex> index(store::index_lock);
    std::thread first(lookup), second(search);
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    index.unlock();
    table.unlock();
    first.join();
    second.join();
}

int main()
{
    std::async(std::launch::async, rebuild).wait();
    std::promise<void> never;
    never.get_future().wait_for(std::chrono::milliseconds(100));
    std::mutex mutex;
    std::unique_lock<std::mutex> guard(mutex);
    std::condition_variable().wait_for(guard, std::chrono::milliseconds(100));
    printf("table_lock %f\ntable_lock_queued %f\nindex_lock %f\nindex_lock_queued %f\n",
           table_waited, table_queued, index_waited, index_queued);
}
