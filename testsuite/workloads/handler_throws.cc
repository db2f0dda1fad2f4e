// A fault's SA_ONSTACK handler throws, first with no signal stack and then with one.  Compile with
// -fnon-call-exceptions.
#include "workload.h"

static int *volatile nowhere;
static char own[1 << 16];

extern "C" KEEP void crash()
{
    *nowhere = 1;
}

static void throw_number(int number)
{
    throw number;
}

int main()
{
    struct sigaction action = {};
    action.sa_handler = throw_number;
    action.sa_flags = SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &action, nullptr);
    int caught = 0;
    for (int i = 0; i < 200; i++) {
        stack_t stack = {own, 0, sizeof own};
        CHECK(i != 100 || sigaltstack(&stack, nullptr) == 0);
        try {
            crash();
        } catch (int number) {
            caught += number == SIGSEGV;
        }
    }
    CHECK(caught == 200);
}
