/* Pass values in every way that an ABI has, and check that they survive the hook: on a thread's
   first call, on a new arc, while the table grows, and on a known arc.  */
#include "repeat.h"
#include "workload.h"

#include <semaphore.h>
#include <stdarg.h>

#ifndef MOST_FILLERS
#define MOST_FILLERS 600
#endif

static volatile int unit = 1;

#define DIGITS(a, b, c, d, e, f, g, h)                                                             \
    ((((((((a)*10 + (b)) * 10 + (c)) * 10 + (d)) * 10 + (e)) * 10 + (f)) * 10 + (g)) * 10 + (h))

KEEP long integers(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return DIGITS(a, b, c, d, e, f, g, h);
}

static UNPROFILED void check_integers(void)
{
    CHECK(integers(unit, 2, 3, 4, 5, 6, 7, 8) == 12345678);
}

KEEP double doubles(double a, double b, double c, double d, double e, double f, double g, double h)
{
    return DIGITS(a, b, c, d, e, f, g, h);
}

static UNPROFILED void check_doubles(void)
{
    CHECK(doubles(unit, 2, 3, 4, 5, 6, 7, 8) == 12345678);
}

KEEP long double variadic(long double total, int count, ...)
{
    va_list rest;
    va_start(rest, count);
    for (int i = 0; i < count; i++)
        total = total * 10 + va_arg(rest, double);
    va_end(rest);
    return total;
}

static UNPROFILED void check_variadic(void)
{
    CHECK(variadic(unit, 3, 2.0, 3.0, 4.0) == 1234);
}

struct row {
    long cells[12];
};

KEEP struct row returned_in_memory(long last)
{
    return (struct row){.cells[11] = last};
}

static UNPROFILED void check_returned_in_memory(void)
{
    CHECK(returned_in_memory(unit).cells[11] == 1);
}

/* gcc reaches the arguments on the stack through a scratch register here.  */
KEEP long realigned(long a, long b, long c, long d, long e, long f, long g, long h)
{
    _Alignas(128) volatile long aligned = h;
    volatile long variable[a];
    variable[0] = g;
    return DIGITS(a, b, c, d, e, f, variable[0], aligned);
}

static UNPROFILED void check_realigned(void)
{
    CHECK(realigned(unit, 2, 3, 4, 5, 6, 7, 8) == 12345678);
}

KEEP int read_errno(void)
{
    return errno;
}

static UNPROFILED void check_errno(void)
{
    errno = EDOM;
    CHECK(read_errno() == EDOM);
}

#ifndef __clang__
static UNPROFILED void check_static_chain(void)
{
    int outer = unit;
    KEEP void nested(void)
    {
        outer += 10;
    }
    nested();
    CHECK(outer == 11);
}
#endif

#ifdef __i386__
KEEP __attribute__((regparm(3))) int in_registers(int a, int b, int c)
{
    return DIGITS(0, 0, 0, 0, 0, a, b, c);
}

static UNPROFILED void check_regparm(void)
{
    CHECK(in_registers(unit, 2, 3) == 123);
}
#endif

/* The widest vectors that the compiler was told of.  */
#if defined __AVX512F__
#define LANES 16
#elif defined __AVX__
#define LANES 8
#else
#define LANES 4
#endif
typedef int vector __attribute__((vector_size(LANES * sizeof(int))));

KEEP vector vectors(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h)
{
    return DIGITS(a, b, c, d, e, f, g, h);
}

static UNPROFILED void check_vectors(void)
{
    vector v = (vector){0} + unit;
    vector result = vectors(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7);
    for (int lane = 0; lane < LANES; lane++)
        CHECK(result[lane] == 12345678);
}

static void (*const checks[])(void) = {
    check_integers,     check_doubles, check_variadic, check_returned_in_memory,
    check_realigned,    check_errno,   check_vectors,
#ifndef __clang__
    check_static_chain,
#endif
#ifdef __i386__
    check_regparm,
#endif
};
enum {
    CHECKS = sizeof checks / sizeof checks[0]
};

KEEP void filler(void)
{
    FENCE();
}

#define FILL(n)                                                                                    \
    if (arcs-- > 0)                                                                                \
        filler();

/* As FILLERS goes up, each check in turn is the arc that makes the table grow.  */
static UNPROFILED void *check_after_fillers(void *fillers) // NOLINT(readability-function-size)
{
    long arcs = (long)fillers;
    REPEAT_1000(FILL)
    for (int i = 0; i < 2 * CHECKS; i++)
        checks[i % CHECKS]();
    return NULL;
}

static UNPROFILED void *check_first(void *index)
{
    checks[(long)index]();
    return NULL;
}

static sem_t notified;

/* A thread that libc starts is unknown to the runtime until this first call.  */
static UNPROFILED void check_first_when_notified(union sigval index)
{
    checks[index.sival_int]();
    sem_post(&notified);
}

int main(void)
{
    run_threads(CHECKS, check_first);
    sem_init(&notified, 0, 0);
    for (int i = 0; i < CHECKS; i++) {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                                 .sigev_value.sival_int = i,
                                 .sigev_notify_function = check_first_when_notified};
        timer_t timer;
        CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
        while (sem_wait(&notified) != 0)
            continue;
    }
    for (long fillers = 0; fillers < MOST_FILLERS; fillers++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, check_after_fillers, (void *)fillers) == 0);
        pthread_join(thread, NULL);
    }
    printf("calls %d\n", 2 + 2 * MOST_FILLERS);
    return 0;
}
