/* What the unwinder needs to know about RISC-V; runtime/unwind/port.h has the meanings.  */
#ifndef RUNTIME_UNWIND_PORT_CONSTANTS_H
#define RUNTIME_UNWIND_PORT_CONSTANTS_H

enum {
    PORT_REGISTERS = 32,
    PORT_SP = 2,
    PORT_FP = 8,
    PORT_FRAME_POINTERS = 1 << PORT_FP,
    PORT_RETURN = 1,
    PORT_PC = 32,
    PORT_SYSTEM_CALL = 17,
    PORT_CALL_PUSHES = 0,
    PORT_CODE_ALIGNMENT = 2,
    PORT_LONGEST_CALL = 4,
    PORT_MODE_BITS = 0,
    PORT_FRAME_RECORD = -16,
    PORT_CACHED_RULES = 16,
    PORT_TABLE_SEGMENT = 0
};

#define port_strip_signature(pc) (pc)

#endif
