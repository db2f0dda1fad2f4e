#include "runtime/unwind/port.h"

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

size_t port_context_offset(unsigned number)
{
    static const uint8_t slots[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc)
{
    return window_word(window, context + port_context_offset(PORT_PC), pc);
}

bool port_signal_return(long number, intptr_t *offset)
{
    *offset = 0;
    return number == SYS_rt_sigreturn;
}
