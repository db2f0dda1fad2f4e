#include "runtime/unwind/port.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

size_t port_context_offset(unsigned number)
{
    return offsetof(ucontext_t, uc_mcontext.__gregs) + number * sizeof(uintptr_t);
}

/* The pc takes the place of x0.  */
bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc)
{
    return window_word(window, context + port_context_offset(0), pc);
}

bool port_signal_return(long number, intptr_t *offset)
{
    *offset = sizeof(siginfo_t);
    return number == SYS_rt_sigreturn;
}
