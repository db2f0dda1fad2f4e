/* Which symbol versions an object was linked against.  Async-signal-safe.  */
#ifndef RUNTIME_OBJECTS_OBJECT_VERSIONS_H
#define RUNTIME_OBJECTS_OBJECT_VERSIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the object that holds CALLER, a return address of this thread, needs VERSION of some
   library.  The answer is OTHERWISE if it records no versions, as in a static program.  */
bool object_needs_version(uintptr_t caller, const char *version, bool otherwise);

#endif
