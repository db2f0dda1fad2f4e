/* The functions of a stripped file.  Its unwind table, .eh_frame, still has the bounds of each.  */
#ifndef GMONFMT_SYMBOLS_SYMTAB_UNWIND_H
#define GMONFMT_SYMBOLS_SYMTAB_UNWIND_H

#include "gmonfmt/symbols/symtab.h"

/* Add a nameless symbol for each function of ELF that TABLE, fresh from symtab_init, lacks.  Damage
   sets ERROR, with an offset in the section, and costs the functions after it.  False if memory ran
   out.  */
bool symtab_add_unwound(struct symtab *table, const struct elf_file *elf,
                        struct parse_error *error);

#endif
