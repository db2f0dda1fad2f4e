/* Usage: app deaf|reset|kernel.  Go for a long stretch without a sample, and print its CPU time.
   `reset` is `deaf`, and then discards it.  */
#include "workload.h"

#include <mcountmt.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    FIRST_SAMPLE_SIGNAL = 32, /* and the next */
    MAPPING_SIZE = 256 << 20
};

/* libc would not block these, so this goes behind its back.  */
KEEP void deaf(void)
{
    unsigned long long samples = 3ULL << (FIRST_SAMPLE_SIGNAL - 1);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &samples, NULL, sizeof samples) == 0);
    BURN(0.3);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &samples, NULL, sizeof samples) == 0);
}

KEEP void in_kernel(void)
{
    FOR_SECONDS(0.3)
    {
        void *memory = mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        CHECK(memory != MAP_FAILED && munmap(memory, MAPPING_SIZE) == 0);
    }
}

KEEP void next(void)
{
    BURN(0.1);
}

int main(int argc, char **argv)
{
    BURN(0.05);
    double start = THREAD_CPU();
    MODE("kernel") ? in_kernel() : deaf();
    printf("seconds %f\n", THREAD_CPU() - start);
    if (MODE("reset"))
        mcountmt_reset();
    next();
    return 0;
}
