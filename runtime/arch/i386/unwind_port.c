#include "runtime/unwind/port.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

size_t port_context_offset(unsigned number)
{
    static const uint8_t slots[] = {REG_EAX, REG_ECX, REG_EDX, REG_EBX, REG_ESP,
                                    REG_EBP, REG_ESI, REG_EDI, REG_EIP};
    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc)
{
    return window_word(window, context + offsetof(ucontext_t, uc_mcontext.gregs[REG_EIP]), pc);
}

/* The handler's arguments come first.  Without SA_SIGINFO, only an mcontext_t follows them.  */
bool port_signal_return(long number, intptr_t *offset)
{
    if (number == SYS_sigreturn)
        *offset = (intptr_t)sizeof(int) - (intptr_t)offsetof(ucontext_t, uc_mcontext);
    else
        *offset = 3 * sizeof(int) + sizeof(siginfo_t);
    return number == SYS_sigreturn || number == SYS_rt_sigreturn;
}
