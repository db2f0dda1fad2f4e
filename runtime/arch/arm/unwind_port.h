/* What the unwinder needs to know about 32-bit ARM; runtime/unwind/port.h has the meanings.  */
#ifndef RUNTIME_UNWIND_PORT_CONSTANTS_H
#define RUNTIME_UNWIND_PORT_CONSTANTS_H

enum {
    PORT_REGISTERS = 16,
    PORT_SP = 13,
    PORT_FP = 11,
    PORT_FRAME_POINTERS = 1 << PORT_FP | 1 << 7 /* Thumb code uses r7 */,
    PORT_RETURN = 14,
    PORT_PC = 15,
    PORT_SYSTEM_CALL = 7,
    PORT_CALL_PUSHES = 0,
    PORT_CODE_ALIGNMENT = 2,
    PORT_LONGEST_CALL = 4,
    PORT_MODE_BITS = 1,
    PORT_FRAME_RECORD = 0,
    PORT_CACHED_RULES = 16,
    PORT_TABLE_SEGMENT = 0x70000001 /* PT_ARM_EXIDX */
};

#define port_strip_signature(pc) (pc)

#endif
