/* Which functions can be reached through a pointer: those whose address is taken in code, stands in
   data or is exported.  */
#ifndef REPORTER_LOAD_POINTERS_H
#define REPORTER_LOAD_POINTERS_H

#include "reporter/load/module.h"

/* Whether the function at ADDRESS of an open MODULE is one.  A number that only looks like its
   address counts too.  The first question reads the whole file.  */
bool pointers_lead_to(struct module *module, uint64_t address);

#endif
