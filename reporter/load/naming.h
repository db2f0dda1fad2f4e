/* What a function is called.  Its name is the one that a programmer would type, demangled unless
   --no-demangle.  For the code that an indirect function of libc chooses, that is the indirect
   function's, such as memcpy.  Functions that share their code are named "f | g (merged)".  */
#ifndef REPORTER_LOAD_NAMING_H
#define REPORTER_LOAD_NAMING_H

#include "reporter/load/module.h"

/* The function for SYMBOL of MODULE, with its names and aliases, but not its place in the source.
 */
struct function naming_function(struct modules *modules, struct module *module,
                                const struct symbol *symbol);

/* The name for SYMBOL of the profile's OBJECT.  It may be SYMBOL itself, and lives as long.  */
const char *naming_demangle(struct modules *modules, uint32_t object, const char *symbol);

#endif
