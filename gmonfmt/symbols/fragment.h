/* Which function a compiler's fragment belongs to.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_SYMBOLS_FRAGMENT_H
#define GMONFMT_SYMBOLS_FRAGMENT_H

#include "gmonfmt/companion/companion.h"
#include "gmonfmt/symbols/symtab.h"

/* The kind of the raw symbol NAME.  *STEM_LENGTH is how much of it names the source function: all
   of it for FRAGMENT_NONE, and nothing for the regions that clang leaves nameless.  */
enum fragment_kind fragment_classify(const char *name, size_t *stem_length);

/* Set FRAGMENT and PARENT throughout a TABLE from symtab_init.  A nameless region goes to the
   function whose code, in ELF, takes its address, if there is just one.  False if memory ran out.
 */
bool fragments_link(struct symtab *table, const struct elf_file *elf);

/* Give each nameless region that is still without a parent to the nearest function outside it on
   one of THREAD's stacks, or else to one that takes its address and that THREAD called.  TABLE is
   that of object number OBJECT.  */
void fragments_learn(struct symtab *table, uint32_t object, const struct companion_thread *thread);

/* The last of SYMBOL's line of parents, or SYMBOL itself; NULL for NULL.  If that is still a
   fragment, the function has no symbol of its own.  */
const struct symbol *fragment_root(const struct symbol *symbol);

#endif
