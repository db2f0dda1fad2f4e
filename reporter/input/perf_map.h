/* The file perf-PID.map, in which a JIT compiler names its code.  Each line is "START SIZE NAME",
   with the numbers in hexadecimal.  */
#ifndef REPORTER_INPUT_PERF_MAP_H
#define REPORTER_INPUT_PERF_MAP_H

#include "gmonfmt/symbols/symtab.h"

/* Fill TABLE, which symtab_fini frees, from the SIZE bytes at TEXT.  The map has no times, so code
   that it gives to several functions is named as such.  Returns the number of the first line that
   makes no sense, or 0; such lines are left out.  */
size_t perf_map_read(struct symtab *table, const uint8_t *text, size_t size);

#endif
