/* A coroutine on 2 KiB above a guard page, too little for a signal frame, fills a table from grid.c
   and uses 0.2 s, the second time on a thread that has a signal stack of its own.  Link with -z
   now: lazy binding needs more stack than that.  */
#include "grid.h"
#include "workload.h"

#include <sys/mman.h>
#include <ucontext.h>

KEEP void coroutine(void)
{
    grid_callers[0](0, GRID_SIZE);
    BURN(0.2);
}

static void *host_coroutine(void *unused)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + page, page, PROT_READ | PROT_WRITE) == 0);
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = 2048};
    callee.uc_link = &caller;
    makecontext(&callee, coroutine, 0);
    CHECK(swapcontext(&caller, &callee) == 0);
    return unused;
}

static void *host_with_signal_stack(void *unused)
{
    static char own[1 << 14];
    CHECK(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL) == 0);
    return host_coroutine(unused);
}

int main(void)
{
    host_coroutine(NULL);
    run_threads(1, host_with_signal_stack);
    return 0;
}
