/* Signals that would end the process, and the dump signal.  Our handler stands in for the default
   action, and the wrappers of sigaction and signal show it to the program as that.  */
#ifndef RUNTIME_PROCESS_FATAL_SIGNALS_H
#define RUNTIME_PROCESS_FATAL_SIGNALS_H

/* Context: start-up.  */
void fatal_signals_init(void);

/* From now on take no samples inside the program's SA_ONSTACK handlers: some signal stack has no
   room for a second frame.  */
void signals_spare_signal_stacks(void);

#endif
