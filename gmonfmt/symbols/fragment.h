/* A fragment is a symbol that the compiler derived from a function, such as f.cold, f.part.0 or an
   OpenMP region.  This finds its parent, the function that it came from.  Nothing here uses malloc
   or stdio.  */
#ifndef GMONFMT_SYMBOLS_FRAGMENT_H
#define GMONFMT_SYMBOLS_FRAGMENT_H

#include "gmonfmt/symbols/symtab.h"

/* The kind of the raw symbol NAME.  *STEM_LENGTH is how much of it names the source function: all
   of it for FRAGMENT_NONE, and nothing for the regions that clang leaves nameless.  */
enum fragment_kind fragment_classify(const char *name, size_t *stem_length);

/* gcc names the body of a coroutine like _Z1fPZ1fvE11_Z1fv.Frame.actor.  If NAME is such a name,
   return where it holds the coroutine's own, _Z1fv, and set *LENGTH; else return NULL.  */
const char *fragment_coroutine(const char *name, size_t *length);

/* Set each symbol's FRAGMENT and PARENT in a TABLE from symtab_init.  A nameless region goes to the
   function whose code takes its address, if there is just one; companion/fragments_learn.h settles
   the others.  False if memory ran out.  */
bool fragments_link(struct symtab *table, const struct elf_file *elf);

/* Whether SYMBOL, which may be NULL, is code that its parent jumps to, and that runs in the
   parent's frame.  Its kind does not tell, as such a piece of a region is classed as a region.  */
bool fragment_is_cold(const struct symbol *symbol);

/* Whether SYMBOL, which may be NULL, is an orphan: a nameless region that has no parent yet.  */
bool fragment_is_orphan(const struct symbol *symbol);

/* Make FUNCTION the parent of REGION, if that is an orphan.  Both are symbols of TABLE.  */
void fragments_adopt_orphan(struct symtab *table, const struct symbol *region,
                            const struct symbol *function);

/* Make FUNCTION the parent of every orphan in TABLE whose address its code takes.  */
void fragments_adopt_held_by(struct symtab *table, const struct symbol *function);

/* SYMBOL's furthest ancestor, or SYMBOL itself if it has no parent; NULL for NULL.  If the result
   is still a fragment, the function has no symbol of its own.  */
const struct symbol *fragment_root(const struct symbol *symbol);

#endif
