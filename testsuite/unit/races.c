/* The runtime's C code under ThreadSanitizer: threads come and go, count, and take samples, while
   another stops, starts and dumps.  Samples are taken by a plain call, since a signal that the
   sanitizer does not know of would break into the sanitizer itself.

   races count: every call must be in the final profile.   races control: stop and reset too.
   races broken: a thread touches its tree without the claim, which must be reported.  */
#include "runtime/base/lock.h"
#include "runtime/base/state.h"
#include "runtime/output/file_job.h"
#include "runtime/process/control.h"
#include "runtime/process/lifecycle.h"
#include "runtime/sample/sampler.h"
#include "runtime/sample/waits.h"
#include "runtime/thread/thread_list.h"

#include <errno.h>
#include <pthread.h>
#include <sanitizer/tsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LANES = 4,
    THREADS_A_LANE = 30,
    SITES = 600,
    ROUNDS = 3,
    ALL_TICKS = -4,
    USER_TICKS = -3
};

__asm__(".globl runtime_text_start, runtime_text_end\n"
        ".text\nruntime_text_start:\nruntime_text_end:");

static char thread_ends;
static pthread_key_t last_key;
static atomic_int lanes_left = LANES;
static atomic_int dumps;
static const char *mode;

/* The sanitizer cannot follow a thread that borrows another's TLS.  */
bool file_job_run(void (*job)(void *data), void *data)
{
    job(data);
    return true;
}

bool file_job_is_needed(void)
{
    return false;
}

void file_job_init(void)
{
}

static long map(long size, long protection, long flags, long fd)
{
    void *pages = mmap(NULL, size, (int)protection, (int)flags, (int)fd, 0);
    return pages == MAP_FAILED ? -errno : (long)pages;
}

long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_timer_settime)
        return 0;
    /* Each sample is to find that one more tick has passed.  */
    static _Thread_local long ticks;
    if (number == SYS_clock_gettime && (a == ALL_TICKS || a == USER_TICKS)) {
        ticks += a == USER_TICKS;
        *(struct sys_time *)b = sys_time_of(ticks * NS_PER_MS);
        return 0;
    }
    if (number == SYS_mmap)
        return map(b, c, d, e);
    if (number == SYS_munmap)
        return munmap((void *)a, b);
    if (number == SYS_mremap) {
        long moved = map(c, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
        memcpy((void *)moved, (void *)a, b);
        munmap((void *)a, b);
        return moved;
    }
    long result = arch_real_syscall(number, a, b, c, d, e, f);
    if (number == SYS_tgkill && result == -ESRCH)
        __tsan_acquire(&thread_ends);
    return result;
}

static void note_end(void *round)
{
    __tsan_release(&thread_ends);
    if (round == &last_key)
        pthread_setspecific(last_key, &thread_ends);
}

static void sample(void)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_flags = 0;
    siginfo_t info = {.si_code = SI_TIMER};
    int signal = sample_signal();
    ((void (*)(int, siginfo_t *, void *))sys_get_action(signal).handler)(signal, &info, &context);
}

/* Room for many call sites and one callee.  */
__attribute__((noinline)) void callers(void)
{
    __asm__ volatile(".skip 1024");
}

__attribute__((noinline)) void callee(void)
{
    __asm__ volatile(".skip 16");
}

/* Relaxed loads, so that waiting puts no order between the write and the dump's read.  */
static void race_with_a_dump(void)
{
    static atomic_int turns;
    if (atomic_fetch_add_explicit(&turns, 1, memory_order_relaxed) >= LANES)
        return;
    int until = atomic_load_explicit(&dumps, memory_order_relaxed) + 2;
    thread_current()->data.stacks.handler_ns++;
    while (atomic_load_explicit(&dumps, memory_order_relaxed) < until)
        usleep(1000);
}

static void *work(void *prepared)
{
    if (prepared)
        thread_attach(prepared);
    pthread_setspecific(last_key, &last_key);
    for (int round = 0; round < ROUNDS; round++) {
        for (uintptr_t site = 1; site <= SITES; site++) {
            /* As a hook does that misses the front, but so that it soon has a table.  */
            ((struct hook_view *)thread_local_at(hook_view_offset))->front_patience -= 500;
            hook_count((uintptr_t)callers + site, (uintptr_t)callee + 8, 0);
            hook_count_early((uintptr_t)callers + site, (uintptr_t)callee + 8, 0);
        }
        sample();
        if (strcmp(mode, "broken") == 0)
            race_with_a_dump();
        usleep(200);
    }
    return NULL;
}

static void *only_attach(void *prepared)
{
    thread_attach(prepared);
    return NULL;
}

static void *lane(void *unused)
{
    for (int i = 0; i < THREADS_A_LANE; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, i % 2 ? thread_prepare((uintptr_t)work, NULL) : NULL);
        pthread_join(thread, NULL);
    }
    lanes_left--;
    return unused;
}

static void *watch(void *unused)
{
    for (; lanes_left; usleep(1000))
        thread_list_sample_waits(0);
    return unused;
}

int main(int argc, char **argv)
{
    mode = argv[argc - 1];
    lifecycle_begin(true);
    pthread_key_create(&last_key, note_end);
    pthread_t lanes[LANES];
    for (int i = 0; i < LANES; i++)
        pthread_create(&lanes[i], NULL, lane, NULL);
    pthread_t watcher;
    pthread_create(&watcher, NULL, watch, NULL);
    while (lanes_left) {
        control_dump("part.out", false);
        atomic_fetch_add_explicit(&dumps, 1, memory_order_relaxed);
        if (strcmp(mode, "control") == 0) {
            control_record(false);
            control_reset();
            control_record(true);
        }
        usleep(1000);
    }
    for (int i = 0; i < LANES; i++)
        pthread_join(lanes[i], NULL);
    pthread_join(watcher, NULL);
    /* Ended threads are retired by one that finds the lock free, which it may not have been yet. */
    pthread_t last;
    pthread_create(&last, NULL, only_attach, thread_prepare(0, NULL));
    pthread_join(last, NULL);
    control_end(ENDING_EXIT, 0);
    printf("%d\n", 2 * LANES * THREADS_A_LANE * SITES * ROUNDS);
    return 0;
}
