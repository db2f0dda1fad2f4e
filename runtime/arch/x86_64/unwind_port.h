/* What the unwinder needs to know about x86-64.  */
#ifndef RUNTIME_UNWIND_PORT_CONSTANTS_H
#define RUNTIME_UNWIND_PORT_CONSTANTS_H

#include "runtime/unwind/peek.h"

enum {
    PORT_FP = 6,
    PORT_SP = 7,
    PORT_RETURN = 16,
    PORT_PC = 16,
    PORT_REGISTERS = 17,
    PORT_CACHED_RULES = 8,
    PORT_TABLE_SEGMENT = 0
};

#define port_code_address(pc) (pc)
#define port_resume_address(pc, a, b) (pc)

#endif
