/* Usage: app MODE DEPTH BYTES [SECONDS].  Work at the bottom of a recursion of DEPTH frames, each
   with BYTES of its own.

   - turns: `first` and `second` take turns at the same recursion, and so leave the same frames at
     the same addresses.  Only `second` passes through `middle`, half way down.
   - mixed: the recursion goes through several functions, in no fixed order
   - guarded: then work in a coroutine that lies in main's frame, below a page that cannot be read
   - asleep: sleep at the bottom

   Prints the CPU time of each caller, or how long it slept.  */
#include "workload.h"

#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

static long bytes, middle_depth;
static double turn_seconds;
static int sleeps;
static volatile long sink;

KEEP static void bottom(void)
{
    if (sleeps)
        CHECK(usleep((useconds_t)(turn_seconds * 1e6)) == 0);
    else
        BURN(turn_seconds);
    FENCE();
}

static void down(long depth);

KEEP static void middle(long depth)
{
    down(depth);
    FENCE();
}

KEEP static void down(long depth)
{
    char room[bytes];
    __asm__ volatile("" : : "r"(room) : "memory");
    if (!depth)
        bottom();
    else if (depth == middle_depth)
        middle(depth - 1);
    else
        down(depth - 1);
    FENCE();
}

static void choose(long depth, uint32_t path);

KEEP static void left(long depth, uint32_t path)
{
    choose(depth, path);
    sink = 1;
}

KEEP static void right(long depth, uint32_t path)
{
    choose(depth, path);
    sink = 2;
}

KEEP static void choose(long depth, uint32_t path)
{
    if (depth <= 0)
        bottom();
    else
        (path >> 31 ? left : right)(depth - 2, path * 69069 + 1);
    FENCE();
}

KEEP static void first(long depth)
{
    middle_depth = 0;
    down(depth);
    FENCE();
}

KEEP static void second(long depth)
{
    middle_depth = depth / 2;
    down(depth);
    FENCE();
}

#if defined __GLIBC__ && defined __x86_64__
/* Its tables are wrong, as those of hand-written entry points often are: they put its return
   address in the guard page.  */
void careless_entry(void);
__asm__(".text\n.type careless_entry, @function\ncareless_entry:\n.cfi_startproc\n"
        "push %rax\n.cfi_def_cfa_offset 4096\ncall in_coroutine\npop %rax\nret\n.cfi_endproc\n"
        ".size careless_entry, . - careless_entry");

KEEP void in_coroutine(void)
{
    down(100);
    FENCE();
}

KEEP static void guarded(long depth)
{
    enum {
        PAGE = 4096,
        SIZE = 1 << 20
    };
    _Alignas(PAGE) char room[SIZE + PAGE];
    first(depth);
    CHECK(mprotect(room + SIZE, PAGE, PROT_NONE) == 0);
    ucontext_t host, guest;
    getcontext(&guest);
    guest.uc_stack = (stack_t){.ss_sp = room, .ss_size = SIZE};
    guest.uc_link = &host;
    makecontext(&guest, careless_entry, 0);
    swapcontext(&host, &guest);
    CHECK(mprotect(room + SIZE, PAGE, PROT_READ | PROT_WRITE) == 0);
}
#else
#define guarded first
#endif

int main(int argc, char **argv)
{
    long depth = NUMBER(2, 0);
    bytes = NUMBER(3, 16);
    double seconds = argc > 4 ? strtod(argv[4], NULL) : 0.3;
    sleeps = MODE("asleep");
    turn_seconds = MODE("turns") ? seconds / 12 : seconds;
    clockid_t clock = sleeps ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    double used[2] = {0};
    for (int turn = 0; turn < (MODE("turns") ? 12 : 1); turn++) {
        int is_second = turn % 3 == 2;
        double start = seconds_of(clock);
        if (MODE("mixed"))
            choose(depth, 1);
        else if (MODE("guarded"))
            guarded(depth);
        else
            (is_second ? second : first)(depth);
        used[is_second] += seconds_of(clock) - start;
    }
    printf("first %f\nsecond %f\n", used[0], used[1]);
    return 0;
}
