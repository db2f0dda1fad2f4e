/* What the two ways to fill a symbol table share.  Candidates are appended to the table's STORE,
   as struct symbol, in the order of the ELF file.  */
#ifndef GMONFMT_SYMBOLS_SYMTAB_BUILD_H
#define GMONFMT_SYMBOLS_SYMTAB_BUILD_H

#include "gmonfmt/symbols/symtab.h"

enum {
    SYMTAB_PLAINNESS_BITS = 2
};

/* A score for choosing among aliases: the fewer leading underscores, the higher.  */
static inline unsigned symtab_plainness(const char *name)
{
    return name[0] != '_' ? 2 : name[1] != '_';
}

/* Sort the candidates and keep, at each address, the first of those with the most merit.  Others
   are appended to LOSERS, unless that is NULL.  False if memory ran out, now or earlier.  */
bool symtab_choose(struct symtab *table, struct buffer *losers);

#endif
