/* Usage: app WALKS [VANISH].  Unwinds from random registers over random stacks, which are full of
   real return addresses and of pointers to themselves, while their pages come and go unless VANISH
   is 0.  Prints how deep the walks went.  */
#include "runtime/objects/objects.h"
#include "runtime/unwind/port.h"
#include "runtime/unwind/unwind.h"
#include "workload.h"

#include <sys/mman.h>

enum {
    WORDS = 1 << 14
};

static const size_t region_size = WORDS * sizeof(uintptr_t);
static uintptr_t *steady, *fleeting;
static struct stack real;
static atomic_bool finished;

static uintptr_t junk(const uintptr_t *stack)
{
    uintptr_t number = (uintptr_t)random();
    uintptr_t place = real.pcs[number % real.depth] + 1;
    switch (random() % 6) {
    case 0:
        return number * (uintptr_t)random() << random() % 32;
    case 1:
        return number % 3 - 1;
    case 2:
        return (uintptr_t)(stack + number % (WORDS + 64));
    case 3:
        return place + (uintptr_t)random() % 65536 - 32768;
    default:
        return place | PORT_MODE_BITS;
    }
}

static void fill(uintptr_t *words, size_t count, const uintptr_t *stack)
{
    for (size_t i = 0; i < count; i++)
        words[i] = junk(stack);
}

static void *come_and_go(void *unused)
{
    while (!finished) {
        CHECK(mprotect(fleeting, region_size, PROT_NONE) == 0);
        CHECK(mprotect(fleeting, region_size, PROT_READ) == 0);
    }
    return unused;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (real.depth)
        unwind_own(&real, context, &(struct range){0}, true);
    else
        real.depth = 1, raise(SIGUSR1);
}

static uintptr_t *guarded_region(void)
{
    uintptr_t *all = mmap(NULL, 3 * region_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED && mprotect(all + WORDS, region_size, PROT_READ | PROT_WRITE) == 0);
    fill(all + WORDS, WORDS, all + WORDS);
    return all + WORDS;
}

static size_t checked_depth(const struct stack *stack)
{
    CHECK(stack->depth >= 1 && stack->depth <= UNWIND_MAX_DEPTH);
    return stack->depth;
}

int main(int argc, char **argv)
{
    objects_init();
    unwind_init();
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    CHECK(real.whole);
    steady = guarded_region();
    fleeting = guarded_region();
    finished = !NUMBER(2, 1);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, come_and_go, NULL) == 0);

    size_t walks = 0, frames = 0;
    for (errno = EDOM; walks < (size_t)NUMBER(1, 1000); walks += 2) {
        static struct stack stack;
        static ucontext_t context;
        fill((uintptr_t *)&context, sizeof context / sizeof(uintptr_t), steady);
        if (random() % 8)
            *(uintptr_t **)((char *)&context + port_context_offset(PORT_SP)) =
                steady + random() % WORDS;
        unwind_own(&stack, &context, &(struct range){0}, true);
        frames += checked_depth(&stack);
        uint8_t bytes[READ_GRANULE];
        unwind_blocked(&stack, (uintptr_t)(fleeting + random() % WORDS), junk(fleeting),
                       &WINDOW_OVER(bytes));
        frames += checked_depth(&stack);
    }
    CHECK(errno == EDOM);
    finished = true;
    CHECK(pthread_join(other, NULL) == 0);
    printf("walks %zu\nframes %zu\n", walks, frames);
    return 0;
}
