/* Usage: app deaf|kernel.  Go for a long stretch without a sample, and print its CPU time.  */
#include "workload.h"

#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    SAMPLE_SIGNAL = 33,
    MAPPING_SIZE = 256 << 20
};

/* As if the thread missed every tick, which cannot be arranged at will: the sample that came
   meanwhile is taken away, so the next one finds the thread in its own code.  */
KEEP void deaf(void)
{
    unsigned long long samples = 1ULL << (SAMPLE_SIGNAL - 1);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &samples, NULL, sizeof samples) == 0);
    BURN(0.3);
    syscall(SYS_rt_sigtimedwait, &samples, NULL, &(struct timespec){0}, sizeof samples);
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

int main(int argc, char **argv)
{
    BURN(0.05);
    double start = THREAD_CPU();
    MODE("deaf") ? deaf() : in_kernel();
    printf("seconds %f\n", THREAD_CPU() - start);
    BURN(0.05);
    return 0;
}
