/* Usage: collatz THREADS.  Finds the number below a limit with the longest Collatz chain, and is no
   faster on two threads than on one.  The README profiles it.
   Build: gcc -O2 -g -pg -pthread collatz.c -lmcountmt  */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 200000,
    BLOCKS = 20,
    MOST_THREADS = 64
};

struct chain {
    long start, length;
};

static atomic_long next_block;
static struct chain best;
static pthread_mutex_t best_lock = PTHREAD_MUTEX_INITIALIZER;

struct chain longest_in(long block)
{
    struct chain longest = {0, 0};
    for (long start = block * BLOCK_SIZE + 1; start <= (block + 1) * BLOCK_SIZE; start++) {
        long length = 1;
        for (unsigned long long n = (unsigned long long)start; n > 1; length++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        if (length > longest.length)
            longest = (struct chain){start, length};
    }
    return longest;
}

static void *search(void *unused)
{
    for (long block; (block = next_block++) < BLOCKS;) {
        pthread_mutex_lock(&best_lock);
        struct chain found = longest_in(block);
        if (found.length > best.length)
            best = found;
        pthread_mutex_unlock(&best_lock);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fprintf(stderr, "usage: %s THREADS, from 1 to %d\n", argv[0], MOST_THREADS);
        return EXIT_FAILURE;
    }
    for (long i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, search, NULL) != 0)
            return EXIT_FAILURE;
    search(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld has a chain of %ld\n", best.start, best.length);
    return EXIT_SUCCESS;
}
