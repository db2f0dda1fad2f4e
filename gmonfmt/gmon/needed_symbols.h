/* Which of an executable's symbols a profile needs, so that the rest need not be read at exit.  */
#ifndef GMONFMT_GMON_NEEDED_SYMBOLS_H
#define GMONFMT_GMON_NEEDED_SYMBOLS_H

#include "gmonfmt/companion/companion.h"
#include "gmonfmt/symbols/machine.h"
#include "gmonfmt/symbols/symtab_subset.h"

struct needed_symbols {
    struct symtab_subset subset;
    /* The rest is private.  */
    struct elf_file elf;
    struct machine_code code;
};

/* For the code from LOW to HIGH of the file EXECUTABLE, which may be NULL.  NEEDED must not move.
 */
void needed_symbols_init(struct needed_symbols *needed, const uint8_t *executable, size_t size,
                         uint64_t low, uint64_t high);
void needed_symbols_fini(struct needed_symbols *needed);

/* Add those of THREAD's stacks and arcs, and of the tail calls that may lie between.  */
void needed_symbols_add(struct needed_symbols *needed, const struct companion_thread *thread);

#endif
