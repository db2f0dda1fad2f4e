/* Usage: app MODE SECONDS [PLUGIN...].  Spend SECONDS on each of two threads, in stacks of the
   shape that MODE names.  All of it is under `shape`, except in a coroutine.  Link with -lm.  */
#include "workload.h"

#include <dlfcn.h>
#include <math.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <ucontext.h>

static char **arguments;
static volatile long sink;
static __thread jmp_buf way_out;

KEEP static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Short calls, so that many samples land in prologues, epilogues, PLT stubs and the vDSO.  */
KEEP static void library(void)
{
    char words[100][24];
    regex_t pattern;
    CHECK(regcomp(&pattern, "^[0-9]+\\.(1|2)*[0-9]*$", REG_EXTENDED) == 0);
    for (int i = 0; i < 100; i++) {
        snprintf(words[i], sizeof words[i], "%.9f", exp(sin(i + (double)sink)));
        sink = regexec(&pattern, words[i], 0, NULL, 0) + (strtod(words[i], NULL) < 0);
        free(strdup(words[i]));
        sink += seconds_of(CLOCK_MONOTONIC) < 0;
    }
    qsort(words, 100, sizeof words[0], compare);
    regfree(&pattern);
}

KEEP static void spin(long count)
{
    while (count--)
        FENCE();
}

KEEP static void large_frame(void)
{
    char bytes[70000];
    __asm__ volatile("" : : "r"(bytes) : "memory");
    spin(2000);
    FENCE();
}

KEEP static void variable_frame(size_t size)
{
    char bytes[size];
    __asm__ volatile("" : : "r"(bytes) : "memory");
    spin(2000);
    large_frame();
    FENCE();
}

KEEP static void aligned_frame(size_t size)
{
    _Alignas(128) char bytes[128];
    __asm__ volatile("" : : "r"(bytes) : "memory");
    variable_frame(size);
    FENCE();
}

KEEP static _Noreturn void give_up(int count, ...)
{
    va_list list;
    va_start(list, count);
    while (count--)
        spin(va_arg(list, int));
    va_end(list);
    longjmp(way_out, 1);
}

/* Like an interpreter: no path leads to a return, and most lead through a table.  */
KEEP static void dispatch(void)
{
    for (unsigned step = 0;; step++)
        switch (step % 64) {
        case 0:
            spin(900);
            break;
        case 1:
            aligned_frame(step + 1);
            break;
        case 2:
            variable_frame(5000);
            break;
        case 3:
            large_frame();
            break;
        case 4:
            for (int i = 0; i < 3000; i++)
                FENCE();
            break;
        case 5:
            if (step > 500)
                give_up(2, 9000, 9000);
            break;
        default:
            sink = step;
        }
}

KEEP static void frames(void)
{
    if (!setjmp(way_out))
        dispatch();
}

KEEP static void inner_handler(int number)
{
    spin(20000 * number);
    FENCE();
}

KEEP static void outer_handler(int number, siginfo_t *info, void *context)
{
    (void)info, (void)context;
    spin(20000 * number);
    raise(SIGUSR2);
    FENCE();
}

/* The two kinds of handler have different frames on 32-bit machines.  */
KEEP static void signals(void)
{
    static __thread char stack[128 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = outer_handler, .sa_flags = SA_SIGINFO},
              NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = inner_handler, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    FENCE();
}

#ifdef __GLIBC__
#ifndef TURN
#define TURN 200000
#endif

static __thread ucontext_t host, guest;

KEEP static void coroutine(void)
{
    for (int i = 0; i < 10; i++) {
        spin(TURN);
        swapcontext(&guest, &host);
    }
}

KEEP static void coroutines(void)
{
    enum {
        SIZE = 256 << 10
    };
    getcontext(&guest);
    guest.uc_stack = (stack_t){.ss_sp = malloc(SIZE), .ss_size = SIZE};
    guest.uc_link = &host;
    makecontext(&guest, coroutine, 0);
    for (int i = 0; i <= 10; i++)
        swapcontext(&host, &guest);
    free(guest.uc_stack.ss_sp);
}
#endif

/* Each thread has its own plugins, which take turns at the addresses that the other's have left. */
KEEP static void plugins(long thread)
{
    for (char **path = arguments + 3; path[0] && path[1]; path += 2) {
        void *plugin = dlopen(path[thread], RTLD_NOW);
        CHECK(plugin != NULL);
        ((void (*)(void (*)(long)))dlsym(plugin, "call_back"))(spin);
        CHECK(dlclose(plugin) == 0);
    }
}

KEEP static void recurse(long depth)
{
    if (depth)
        recurse(depth - 1);
    else
        spin(3000000);
    FENCE();
}

/* Hardly any stack comes twice.  */
KEEP static void wander(int depth, unsigned long path)
{
    if (!depth) {
        spin(1000000);
    } else if (path >> 20 & 1) {
        wander(depth - 1, path * 69069 + 1);
        sink = 0;
    } else {
        wander(depth - 1, path * 69069 + 1);
        FENCE();
    }
}

KEEP static void shape(const char *mode, long thread, unsigned long round)
{
    if (strcmp(mode, "library") == 0)
        library();
    else if (strcmp(mode, "frames") == 0)
        frames();
    else if (strcmp(mode, "signals") == 0)
        signals();
#ifdef __GLIBC__
    else if (strcmp(mode, "coroutines") == 0)
        coroutines();
#endif
    else if (strcmp(mode, "plugins") == 0)
        plugins(thread);
    else if (strcmp(mode, "wander") == 0)
        wander(480, round * 2654435761U);
    else
        recurse(strtol(mode, NULL, 10));
    FENCE();
}

KEEP static void *work(void *thread)
{
    unsigned long round = 0;
    FOR_SECONDS(strtod(arguments[2], NULL)) shape(arguments[1], (long)thread, round++);
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    arguments = argv;
    pthread_t other;
    CHECK(pthread_create(&other, NULL, work, (void *)1) == 0);
    work(NULL);
    CHECK(pthread_join(other, NULL) == 0);
    printf("seconds %f\n", PROCESS_CPU());
    return 0;
}
