/* Unwinds from the bottom of 500 frames of 4 KB, on the first thread and on another, and prints how
   often the last of three walks asked the kernel for memory.  Link with --wrap for window_move and
   safe_read_probe.  */
#include "runtime/objects/objects.h"
#include "runtime/unwind/unwind.h"
#include "workload.h"

static struct stack stack;
static __thread struct range known;
static int reads;

bool real_move(struct window *, uintptr_t, size_t) __asm__("__real_window_move");
bool move(struct window *, uintptr_t, size_t) __asm__("__wrap_window_move");
size_t real_probe(uintptr_t, intptr_t, size_t) __asm__("__real_safe_read_probe");
size_t probe(uintptr_t, intptr_t, size_t) __asm__("__wrap_safe_read_probe");

bool move(struct window *window, uintptr_t address, size_t size)
{
    reads++;
    return real_move(window, address, size);
}

size_t probe(uintptr_t address, intptr_t stride, size_t count)
{
    reads++;
    return real_probe(address, stride, count);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    reads = 0;
    unwind_own(&stack, context, &known, true);
}

KEEP static void down(int depth)
{
    char room[4000];
    __asm__ volatile("" : : "r"(room) : "memory");
    if (depth)
        down(depth - 1);
    for (int walk = 0; walk < 3 && !depth; walk++)
        raise(SIGUSR1);
    FENCE();
}

static void *measure(void *name)
{
    down(500);
    CHECK(stack.whole && stack.depth > 500);
    printf("%s %d\n", (const char *)name, reads);
    return NULL;
}

int main(void)
{
    objects_init();
    unwind_init();
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    measure("first");
    pthread_attr_t attributes;
    pthread_t other;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstacksize(&attributes, 4 << 20) == 0);
    CHECK(pthread_create(&other, &attributes, measure, "other") == 0);
    CHECK(pthread_join(other, NULL) == 0);
    return 0;
}
