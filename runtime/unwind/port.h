/* What a port's unwind*.c files provide.  Its unwind_port.h defines:

   PORT_REGISTERS        how many DWARF registers matter, at most 32
   PORT_SP, PORT_FP      the stack pointer, and the usual frame pointer
   PORT_FRAME_POINTERS   a bit for each register that compilers use as a frame pointer
   PORT_RETURN           the register, real or not, that holds a return address
   PORT_PC               the program counter, which may be PORT_REGISTERS
   PORT_SYSTEM_CALL      the register that holds a system call's number
   PORT_CALL_PUSHES      how many bytes a call instruction pushes
   PORT_CODE_ALIGNMENT   of instructions
   PORT_LONGEST_CALL     in bytes
   PORT_MODE_BITS        the low bits of a pc that choose an instruction set
   PORT_FRAME_RECORD     where the caller's frame pointer is saved, from the frame pointer
   PORT_CACHED_RULES     how many registers a function saves at most, in most code
   PORT_TABLE_SEGMENT    the type of the segment for port_table_rule, or PT_NULL
   port_strip_signature  which removes pointer authentication from a return address  */
#ifndef RUNTIME_UNWIND_PORT_H
#define RUNTIME_UNWIND_PORT_H

#include "runtime/objects/object.h"
#include "runtime/unwind/frame.h"
#include "runtime/unwind/infer/instruction.h"

/* Where a ucontext_t keeps register NUMBER.  */
size_t port_context_offset(unsigned number);

/* The pc at which the ucontext_t at CONTEXT resumes, mode bits included.  */
bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc);

/* Whether system call NUMBER returns from a signal.  If so, the ucontext_t lies OFFSET bytes from
   the stack pointer that the handler returns with.  */
bool port_signal_return(long number, intptr_t *offset);

/* Describe the instruction at PC in INSTRUCTION, which says "does nothing" on entry.  False if it
   cannot be read.  */
bool port_decode(struct window *text, uintptr_t pc, struct instruction *instruction);

/* The rule for a call at SITE from the port's own kind of TABLE.  Only a port that names a
   PORT_TABLE_SEGMENT defines it.  */
bool port_table_rule(struct window *text, struct range table, uintptr_t site,
                     struct unwind_rule *rule);

#endif
