/* Signals that would end the process, and the dump signal.  Our handler takes the place of the
   default action, and the wrappers of sigaction and signal show it to the program as SIG_DFL.  */
#ifndef RUNTIME_PROCESS_FATAL_SIGNALS_H
#define RUNTIME_PROCESS_FATAL_SIGNALS_H

#include "runtime/base/real_libc.h"

/* Context: start-up.  */
void fatal_signals_init(void);

/* Leave all signals to their default actions from now on.  */
void fatal_signals_give_back(void);

/* sigaction, as the program is to see it.  */
int fatal_signals_sigaction(int signal, const struct sigaction *wanted, struct sigaction *old);

/* Whether a thread that takes SIGNAL ends the process, through our handler.  */
bool fatal_signals_ends_process(int signal);

/* Whether setting HANDLER for SIGNAL has to go through the function above.  */
bool fatal_signals_concern(int signal, plain_handler_t handler);

/* libc's signal has just replaced the handler OLD.  Returns what the program believes it was.  */
plain_handler_t fatal_signals_replaced(int signal, plain_handler_t old);

#endif
