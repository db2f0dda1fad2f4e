/* The keeper's own side; see keeper.h.  */
#ifndef RUNTIME_OUTPUT_KEEPER_PROCESS_H
#define RUNTIME_OUTPUT_KEEPER_PROCESS_H

#include "runtime/output/mailbox.h"

/* Serve MAILBOX, whose segment is ID, until it has no other user.  INITIAL_STACK is an address
   between the first thread's frames and the program's arguments.  Context: the child of a raw fork,
   with every signal blocked.  */
_Noreturn void keeper_process_run(struct mailbox *mailbox, long id, uintptr_t initial_stack);

#endif
