/* Calls from every stage of a program's life, and from code that libc calls back.  */
#include "workload.h"

#include <setjmp.h>

static pthread_key_t key;
static jmp_buf landing;
static long comparisons;

KEEP void tick(void)
{
    FENCE();
}

#define TICKS(count)                                                                               \
    for (volatile int tick_ = 0; tick_ < (count); tick_++)                                         \
    tick()

__attribute__((constructor(101))) KEEP void first_constructor(void)
{
    TICKS(2);
}

__attribute__((constructor)) KEEP void constructor(void)
{
    TICKS(3);
}

KEEP void exit_handler(void)
{
    TICKS(5);
}

__attribute__((destructor)) KEEP void destructor(void)
{
    TICKS(7);
}

__attribute__((destructor(101))) KEEP void last_destructor(void)
{
    TICKS(11);
}

/* Asks to be called again, so it also runs in the last of libc's four rounds.  */
KEEP void key_destructor(void *rounds_left)
{
    TICKS(13);
    pthread_setspecific(key, (void *)((long)rounds_left - 1));
}

KEEP void *set_key(void *unused)
{
    pthread_setspecific(key, (void *)4L);
    return unused;
}

KEEP void dive(int depth)
{
    if (depth == 0)
        longjmp(landing, 1);
    if (depth > 0)
        dive(depth - 1);
    FENCE();
}

KEEP int compare(const void *left, const void *right)
{
    comparisons++;
    return *(const char *)left - *(const char *)right;
}

KEEP void jump_about(void)
{
    for (volatile int i = 0; i < 1000; i++)
        if (setjmp(landing) == 0)
            dive(9);
    TICKS(17);
}

int main(void)
{
    atexit(exit_handler);
    pthread_key_create(&key, key_destructor);
    run_threads(3, set_key);
    jump_about();
    char letters[] = "pack my box with five dozen liquor jugs";
    qsort(letters, sizeof letters, 1, compare);
    printf("comparisons %ld\n", comparisons);
    return 0;
}
