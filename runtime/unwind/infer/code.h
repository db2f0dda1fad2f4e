/* Simple questions about machine code.  Each PC has its mode bits.  */
#ifndef RUNTIME_UNWIND_INFER_CODE_H
#define RUNTIME_UNWIND_INFER_CODE_H

#include "runtime/objects/safe_read.h"
#include "runtime/unwind/infer/instruction.h"

/* What cannot be read is a FLOW_STOP.  */
void code_decode(struct window *text, uintptr_t pc, struct instruction *instruction);

/* Whether a call ends at PC.  *TARGET is the callee, or 0 if that is computed.  */
bool code_follows_call(struct window *text, uintptr_t pc, uintptr_t *target);

/* The number of the system call that the code at PC makes straight away, or -1.  */
long code_system_call(struct window *text, uintptr_t pc);

/* Whether the code at PC does no more than pass a call on, as in a PLT.  */
bool code_is_stub(struct window *text, uintptr_t pc);

/* Whether PC is in a short loop that only another thread can end.  */
bool code_is_spin_loop(struct window *text, uintptr_t pc);

/* Whether an instruction begins at PC.  Where their lengths vary, a decoder that starts a little
   earlier nearly always falls into step with the real ones.  */
bool code_is_boundary(struct window *text, uintptr_t pc);

/* Whether PC lies a short way after START, with no jump or return between them.  */
bool code_runs_into(struct window *text, uintptr_t start, uintptr_t pc);

/* The same, with no call between them either, as a function may end in one that never returns.  */
bool code_surely_runs_into(struct window *text, uintptr_t start, uintptr_t pc);

#endif
