/* OpenMP regions and tasks whose callers the code does not tell, or not all of them.  The first
   argument chooses a scene.  */
#include "workload.h"

#include <dlfcn.h>
#include <stdint.h>

KEEP static void job(void)
{
    BURN(0.1);
}

#define HOLDER(name)                                                                               \
    KEEP static void name(void)                                                                    \
    {                                                                                              \
        _Pragma("omp parallel num_threads(3)")                                                     \
        {                                                                                          \
            job();                                                                                 \
            FENCE();                                                                               \
        }                                                                                          \
        FENCE();                                                                                   \
    }

/* Called through a table, through a variable and through dlsym.  */
HOLDER(listed)
HOLDER(stored)
HOLDER(looked_up)

/* Called by its distance from a constant, which does not look like a pointer.  It ends in a jump
   to the OpenMP library, so it leaves no frame.  */
KEEP __attribute__((used)) static void distant(void)
{
#pragma omp parallel num_threads(1)
    {
        job();
        FENCE();
    }
}

static void (*volatile table[])(void) = {listed};
static void (*volatile variable)(void);
void exported(void) __attribute__((alias("looked_up")));
extern const int distance __attribute__((visibility("hidden")));
__asm__(".pushsection .rodata\n.balign 4\ndistance: .long distant - .\n.popsection");

KEEP void never_runs(void)
{
#pragma omp parallel num_threads(2)
    {
        listed();
        stored();
        looked_up();
        distant();
        FENCE();
    }
    FENCE();
}

static _Atomic int done;

KEEP static void spawn(void)
{
    for (int i = 0; i < 4; i++) {
#pragma omp task
        {
            job();
            done++;
        }
    }
    FENCE();
}

/* The first thread spawns the tasks, and leaves them all to the other.  */
#define SPAWNER(name)                                                                              \
    KEEP static void name(void)                                                                    \
    {                                                                                              \
        _Pragma("omp parallel num_threads(2)") _Pragma("omp master")                               \
        {                                                                                          \
            spawn();                                                                               \
            while (done < 4)                                                                       \
                usleep(1000);                                                                      \
            done = 0;                                                                              \
        }                                                                                          \
        FENCE();                                                                                   \
    }
SPAWNER(one_spawner)
SPAWNER(other_spawner)

int main(int argc, char **argv)
{
    if (MODE("pointers")) {
        table[0]();
        variable = stored;
        variable();
        ((void (*)(void))dlsym(RTLD_DEFAULT, "exported"))();
        ((void (*)(void))((uintptr_t)&distance + (uintptr_t)(intptr_t)distance))();
    }
    if (MODE("one") || MODE("both"))
        one_spawner();
    if (MODE("both"))
        other_spawner();
    return 0;
}
