/* An x86-64 library as it would be had it been linked against glibc before 2.34.  */
#include <pthread.h>
#include <signal.h>

__asm__(".symver pthread_kill, pthread_kill@GLIBC_2.2.5");

int probe_as_of_old(pthread_t thread)
{
    volatile int error = pthread_kill(thread, 0); /* no tail call */
    return error;
}
