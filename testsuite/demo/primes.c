/* Counts primes on four threads.  is_prime is called exactly 8,000,000 times.  */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    WORKERS = 4,
    RANGE = 2000000
};

struct worker {
    pthread_t thread;
    unsigned number;
    unsigned primes;
};

__attribute__((noinline)) bool is_prime(unsigned n)
{
    if (n < 2 || n % 2 == 0)
        return n == 2;
    for (unsigned factor = 3; factor * factor <= n; factor += 2)
        if (n % factor == 0)
            return false;
    return true;
}

void *count_primes(void *argument)
{
    struct worker *worker = argument;
    for (unsigned i = 0; i < RANGE; i++)
        worker->primes += is_prime(worker->number * RANGE + i);
    return NULL;
}

int main(void)
{
    struct worker workers[WORKERS] = {0};
    for (unsigned i = 0; i < WORKERS; i++) {
        workers[i].number = i;
        if (pthread_create(&workers[i].thread, NULL, count_primes, &workers[i]) != 0) {
            fputs("primes: cannot start a thread\n", stderr);
            return 1;
        }
    }
    unsigned primes = 0;
    for (unsigned i = 0; i < WORKERS; i++) {
        pthread_join(workers[i].thread, NULL);
        primes += workers[i].primes;
    }
    printf("%u primes below %d\n", primes, WORKERS * RANGE);
    return 0;
}
