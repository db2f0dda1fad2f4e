/* What the unwinder needs to know about AArch64; runtime/unwind/port.h has the meanings.  */
#ifndef RUNTIME_UNWIND_PORT_CONSTANTS_H
#define RUNTIME_UNWIND_PORT_CONSTANTS_H

#include <stdint.h>

enum {
    PORT_REGISTERS = 32,
    PORT_SP = 31,
    PORT_FP = 29,
    PORT_FRAME_POINTERS = 1 << PORT_FP,
    PORT_RETURN = 30,
    PORT_PC = 32,
    PORT_SYSTEM_CALL = 8,
    PORT_CALL_PUSHES = 0,
    PORT_CODE_ALIGNMENT = 4,
    PORT_LONGEST_CALL = 4,
    PORT_MODE_BITS = 0,
    PORT_FRAME_RECORD = 0,
    PORT_CACHED_RULES = 16,
    PORT_TABLE_SEGMENT = 0
};

/* xpaclri, which does nothing where the processor has no pointer authentication.  The fuzzer builds
   this header on other machines.  */
static inline uintptr_t port_strip_signature(uintptr_t pc)
{
#ifdef __aarch64__
    register uintptr_t link __asm__("x30") = pc;
    __asm__("hint 7" : "+r"(link));
    pc = link;
#endif
    return pc;
}

#endif
