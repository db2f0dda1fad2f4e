/* What a port's unwind_port.c provides.  */
#ifndef RUNTIME_UNWIND_PORT_H
#define RUNTIME_UNWIND_PORT_H

#include "runtime/unwind/frame.h"

/* Where a ucontext_t keeps register NUMBER, or PORT_PC.  */
size_t port_context_offset(unsigned number);

/* If PC is in the code that returns from a signal handler, give its recipe.  */
bool port_signal_return(struct window *text, uintptr_t pc, struct recipe *recipe);

/* The recipe at a function's first instruction.  */
void port_entry_recipe(struct recipe *recipe);

/* The recipe of a function that has set up its frame pointer.  */
void port_frame_pointer_recipe(struct recipe *recipe);

#endif
