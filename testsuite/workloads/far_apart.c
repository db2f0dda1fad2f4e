/* Time in a symbol that has no size, far from its start, and in a cold fragment that lies far from
   its parent, which never runs otherwise.  Megabytes of other code lie between.  For x86-64.  */
#include "workload.h"

void sizeless(long spins);
void fragment(long spins) __asm__("parent.cold");

__asm__(".text\n"
        ".macro filler\n"
        ".rept 2000\n"
        "one\n"
        ".endr\n"
        ".endm\n"
        ".macro one\n"
        ".globl filler\\@\n"
        ".type filler\\@, @function\n"
        "filler\\@: .skip 1024, 0xc3\n"
        ".size filler\\@, 1024\n"
        ".endm\n"
        "filler\n"
        ".globl sizeless\n"
        "sizeless: jmp 1f\n"
        ".skip 8192, 0x90\n"
        "1: dec %rdi\n"
        "jnz 1b\n"
        "ret\n"
        "filler\n"
        ".globl parent\n"
        ".type parent, @function\n"
        "parent: .skip 16, 0xc3\n"
        ".size parent, 16\n"
        "filler\n"
        ".type parent.cold, @function\n"
        "parent.cold: dec %rdi\n"
        "jnz parent.cold\n"
        "ret\n"
        ".size parent.cold, . - parent.cold\n"
        "filler\n");

int main(void)
{
    FOR_SECONDS(0.2) sizeless(10000000);
    double half_time = THREAD_CPU();
    FOR_SECONDS(0.2) fragment(10000000);
    printf("sizeless %f\nparent %f\n", half_time, THREAD_CPU() - half_time);
    return 0;
}
