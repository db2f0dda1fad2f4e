#include "runtime/unwind/port.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

/* The stack pointer follows x30.  */
size_t port_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uintptr_t);
}

bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc)
{
    return window_word(window, context + offsetof(ucontext_t, uc_mcontext.pc), pc);
}

bool port_signal_return(long number, intptr_t *offset)
{
    *offset = sizeof(siginfo_t);
    return number == SYS_rt_sigreturn;
}
