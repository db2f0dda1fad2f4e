/* What the unwinder needs to know about x86-64; runtime/unwind/port.h has the meanings.  */
#ifndef RUNTIME_UNWIND_PORT_CONSTANTS_H
#define RUNTIME_UNWIND_PORT_CONSTANTS_H

enum {
    PORT_REGISTERS = 17,
    PORT_SP = 7,
    PORT_FP = 6,
    PORT_FRAME_POINTERS = 1 << PORT_FP,
    PORT_RETURN = 16,
    PORT_PC = 16,
    PORT_SYSTEM_CALL = 0,
    PORT_CALL_PUSHES = 8,
    PORT_CODE_ALIGNMENT = 1,
    PORT_LONGEST_CALL = 7,
    PORT_MODE_BITS = 0,
    PORT_FRAME_RECORD = 0,
    PORT_CACHED_RULES = 8,
    PORT_TABLE_SEGMENT = 0
};

#define port_strip_signature(pc) (pc)

#endif
