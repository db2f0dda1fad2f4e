/* The program's SA_ONSTACK handlers.  The kernel holds the runtime's signal stack, and so builds
   their signal frames there.  The dispatcher moves each frame to where the kernel would have put
   it, and jumps to the handler.  Nothing of ours is left on either stack, so a handler may return,
   jump, throw, switch context or edit its context as ever.  All of this is async-signal-safe.  */
#ifndef RUNTIME_PROCESS_DISPATCH_H
#define RUNTIME_PROCESS_DISPATCH_H

#include "runtime/base/sys.h"

#include <signal.h>

/* Stand in for the handlers that are there already.  NO_ROOM is called in a handler's place when
   its frame cannot be written, with every signal blocked.  Context: start-up.  */
void dispatch_init(void (*no_room)(int signal, siginfo_t *info, void *context));

/* Turn ACTION, which the program is about to install, into what the kernel is to have.  */
void dispatch_stand_in(int signal, struct sigaction *action);

/* Turn ACTION, as the kernel has it, back.  */
void dispatch_disguise(int signal, struct sigaction *action);

/* For arch_dispatch: decide where CALL goes on.  */
__attribute__((visibility("hidden"))) void dispatch_prepare(struct arch_handler_call *call);

#endif
