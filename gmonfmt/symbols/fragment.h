/* Which function a compiler's fragment belongs to.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_SYMBOLS_FRAGMENT_H
#define GMONFMT_SYMBOLS_FRAGMENT_H

#include "gmonfmt/symbols/symtab.h"

/* The kind of the raw symbol NAME.  *STEM_LENGTH is how much of it names the source function: all
   of it for FRAGMENT_NONE, and nothing for the regions that clang leaves nameless.  */
enum fragment_kind fragment_classify(const char *name, size_t *stem_length);

/* Set FRAGMENT and PARENT throughout a TABLE from symtab_init.  A nameless region goes to the
   function whose code, in ELF, takes its address, if there is just one.  False if memory ran out.
 */
bool fragments_link(struct symtab *table, const struct elf_file *elf);

/* Whether SYMBOL, which may be NULL, is an orphan: a nameless region that has no parent yet.  */
bool fragment_is_orphan(const struct symbol *symbol);

/* Make FUNCTION the parent of REGION, if that is an orphan.  Both are symbols of TABLE.  */
void fragments_adopt_orphan(struct symtab *table, const struct symbol *region,
                            const struct symbol *function);

/* Make FUNCTION the parent of every orphan in TABLE whose address its code takes.  */
void fragments_adopt_held_by(struct symtab *table, const struct symbol *function);

/* The last of SYMBOL's line of parents, or SYMBOL itself; NULL for NULL.  If that is still a
   fragment, the function has no symbol of its own.  */
const struct symbol *fragment_root(const struct symbol *symbol);

#endif
