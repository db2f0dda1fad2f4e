#include "runtime/unwind/port.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum {
    STATUS_THUMB = 1 << 5
};

size_t port_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.arm_r0) + number * sizeof(uintptr_t);
}

bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc)
{
    uintptr_t status;
    if (!window_word(window, context + port_context_offset(PORT_PC), pc) ||
        !window_word(window, context + offsetof(ucontext_t, uc_mcontext.arm_cpsr), &status))
        return false;
    *pc |= (status & STATUS_THUMB) != 0;
    return true;
}

bool port_signal_return(long number, intptr_t *offset)
{
    *offset = number == SYS_sigreturn ? 0 : sizeof(siginfo_t);
    return number == SYS_sigreturn || number == SYS_rt_sigreturn;
}
