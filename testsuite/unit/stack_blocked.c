/* Blocks in several ways, in several kinds of frame, over a stack littered by finished calls.  A
   signal then unwinds twice: from all registers, and from sp and pc alone, which is all that the
   kernel tells of a blocked thread.  Prints how often the two agreed.  */
#include "runtime/objects/objects.h"
#include "runtime/unwind/port.h"
#include "runtime/unwind/unwind.h"
#include "workload.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/syscall.h>

static int never[2];
static sem_t empty;
static pthread_t sleeper;
static atomic_bool finished;
static int cases, whole, agreed;
static struct stack full, bare;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    unwind_own(&full, context, &(struct range){0}, true);
    uint8_t bytes[READ_GRANULE];
    unwind_blocked(&bare, *(uintptr_t *)((char *)context + port_context_offset(PORT_SP)),
                   full.pcs[0], &WINDOW_OVER(bytes));
}

/* Where a leaf's return address is in a register, its caller is known by its entry or not at all.
 */
static bool agrees(void)
{
    size_t exact = PORT_CALL_PUSHES ? full.depth : full.depth - 2;
    return bare.whole && bare.depth <= full.depth && bare.depth > exact - !!PORT_CALL_PUSHES &&
           memcmp(bare.pcs + bare.depth - exact, full.pcs + full.depth - exact,
                  exact * sizeof full.pcs[0]) == 0;
}

static inline __attribute__((always_inline)) void block(int way, char *buffer)
{
    __asm__ volatile("" : : "r"(buffer) : "memory");
    if (way == 0)
        CHECK(read(never[0], buffer, 1) < 0);
    else if (way == 1)
        poll(NULL, 0, -1);
    else if (way == 2)
        nanosleep(&(struct timespec){.tv_sec = 100}, NULL);
    else if (way == 3)
        sem_wait(&empty);
    else
        syscall(SYS_read, never[0], buffer, 1);
    FENCE();
}

KEEP static void litter(int depth)
{
    if (depth)
        litter(depth - 1);
    FENCE();
}

KEEP static void fixed_frame(int way)
{
    char buffer[600];
    block(way, buffer);
}

KEEP static void variable_frame(int way)
{
    char buffer[600 + way];
    block(way, buffer);
}

KEEP static void aligned_frame(int way)
{
    _Alignas(128) char buffer[600];
    block(way, buffer);
}

static void count(int way, const char *frame)
{
    cases++;
    whole += full.whole;
    agreed += agrees();
    if (!agrees())
        fprintf(stderr, "way %d, %s frame: %zu %s frames of %zu\n", way, frame, bare.depth,
                bare.whole ? "whole" : "cut", full.depth);
}

static void *wake(void *unused)
{
    while (!finished) {
        usleep(10000);
        char path[64], state = 0;
        snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
        FILE *file = fopen(path, "r");
        CHECK(file != NULL);
        if (fscanf(file, "%*s %*s %c", &state) == 1 && state == 'S')
            pthread_kill(sleeper, SIGUSR1);
        fclose(file);
    }
    return unused;
}

int main(void)
{
    objects_init();
    unwind_init();
    CHECK(pipe(never) == 0 && sem_init(&empty, 0, 0) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    sleeper = pthread_self();
    pthread_t waker;
    CHECK(pthread_create(&waker, NULL, wake, NULL) == 0);
    for (int way = 0; way < 5; way++) {
        litter(100);
        fixed_frame(way);
        count(way, "fixed");
        litter(100);
        variable_frame(way);
        count(way, "variable");
        litter(100);
        aligned_frame(way);
        count(way, "aligned");
    }
    finished = true;
    printf("cases %d\nwhole %d\nagreed %d\n", cases, whole, agreed);
    return 0;
}
