/* x86-64: calls whose addresses differ only above their low 32 bits.  Usage: app PLUGIN.  The
   plugin is this file with -DPLUGIN, linked to lie at the address of the executable plus 2^32.  */
#include "workload.h"

/* Both files start with these two, so that they lie at the same offsets.  */
#ifdef PLUGIN
#define NAME(name) far_##name
#else
#define NAME(name) near_##name
#endif

__attribute__((section("twins"))) KEEP void NAME(callee)(void)
{
    FENCE();
}

__attribute__((section("twins"))) KEEP void NAME(caller)(void (*callee)(void), long calls)
{
    while (calls--)
        callee();
}

#ifndef PLUGIN
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>

typedef void caller_t(void (*callee)(void), long calls);

enum {
    THREADS = 3,
    CALLS = 20000
};

static const uintptr_t apart = (uintptr_t)1 << 32;
static pthread_barrier_t barrier;
static caller_t *_Atomic far_caller;
static void (*far_callee)(void);
static void (*generated_caller)(void (*callee)(void));
static uintptr_t return_address;
static atomic_long early_calls;

static UNPROFILED void note_return_address(void)
{
    return_address = (uintptr_t)__builtin_return_address(0);
}

/* Code in no object, whose call returns to an address that is near_caller's but for bit 33.  */
static void generate_caller(void)
{
    /* push %rax; call *%rdi; pop %rax; ret */
    static const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};
    near_caller(note_return_address, 1);
    uintptr_t start = return_address + 2 * apart - 3;
    void *page = (void *)(start & -(uintptr_t)4096);
    CHECK(mmap(page, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
               0) == page);
    generated_caller = (void (*)(void (*)(void)))memcpy((void *)start, code, sizeof code);
}

/* Each thread has the near arc in its fastest table before any twin of it exists.  */
static void *work(void *unused)
{
    near_caller(near_callee, CALLS);
    pthread_barrier_wait(&barrier);
    for (; !far_caller; early_calls++)
        near_caller(near_callee, 1);
    for (int i = 0; i < CALLS; i++) {
        near_caller(near_callee, 1);
        near_caller(far_callee, 2);
        far_caller(near_callee, 3);
        far_caller(far_callee, 4);
        generated_caller(near_callee);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    CHECK(argc == 2 && pthread_barrier_init(&barrier, NULL, THREADS + 1) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, NULL) == 0);
    pthread_barrier_wait(&barrier);

    generate_caller();
    void *plugin = dlopen(argv[1], RTLD_NOW);
    CHECK(plugin);
    far_callee = (void (*)(void))dlsym(plugin, "far_callee");
    caller_t *caller = (caller_t *)dlsym(plugin, "far_caller");
    uintptr_t near_return_address = return_address;
    caller(note_return_address, 1);
    CHECK(return_address - near_return_address == apart);
    CHECK((uintptr_t)far_callee - (uintptr_t)near_callee == apart);
    far_caller = caller;

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    printf("rounds %d\nearly_calls %ld\n", THREADS * CALLS, THREADS * CALLS + early_calls);
    return 0;
}
#endif
