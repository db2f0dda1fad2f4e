/* The file of the running executable, for its symbols.  Async-signal-safe; one descriptor.  */
#ifndef RUNTIME_OUTPUT_EXECUTABLE_H
#define RUNTIME_OUTPUT_EXECUTABLE_H

#include "gmonfmt/base/buffer.h"

/* Its bytes, which are not to be changed or added to.  Empty if it cannot be read.  */
struct buffer executable_read(void);

/* Context: start-up.  */
void executable_init(void);

#endif
