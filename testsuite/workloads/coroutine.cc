// The coroutine "steps" is made once and resumed three times, for 0.1 s each.
#include "workload.h"

#include <coroutine>

struct task {
    struct promise_type {
        task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<> handle;
};

KEEP task steps(int count)
{
    for (int i = 0; i < count; i++) {
        BURN(0.1);
        co_await std::suspend_always{};
    }
}

KEEP void drive(task it)
{
    for (int i = 0; i < 3; i++)
        it.handle.resume();
    FENCE();
}

int main(int argc, char **)
{
    drive(steps(argc + 2));
    FENCE();
}
