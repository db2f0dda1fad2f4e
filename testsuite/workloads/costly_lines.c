/* Three costly lines, far apart, in a ratio of 6:3:1, and the first spends its time in libc.  */
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A costly loop stays on one line, which then has all its time.  */
// clang-format off
static char from[1 << 20], to[sizeof from];
static volatile size_t size = sizeof from;
static volatile unsigned long sink;

__attribute__((noinline)) void stir(void)
{
    for (int i = 0; i < 200000; i++) sink += 3; /* middling */
}

/* Nothing that costs time is near this line.
   Nor near this one.
   far from all
   Nor this one.
   Nor this.  */

__attribute__((noinline)) void copy_all(void)
{
    /* before the costliest */
    memcpy(to, from, size); /* costliest */
    sink = (unsigned char)to[sink % sizeof to];
}

/* Nothing that costs time is near these either.
   ...
   ...  */

__attribute__((noinline)) void poke(void)
{
    for (int i = 0; i < 200000; i++) sink += 5; /* cheapest */
}

static void repeat(const char *name, void (*work)(void), double seconds)
{
    clock_t start = clock();
    while (clock() - start < seconds * CLOCKS_PER_SEC)
        for (int i = 0; i < 20; i++)
            work();
    printf("%s %f\n", name, (double)(clock() - start) / CLOCKS_PER_SEC);
}

int main(void)
{
    repeat("copy_all", copy_all, 0.48);
    repeat("stir", stir, 0.24);
    repeat("poke", poke, 0.08);
    return 0;
}
