/* The part of fragment.h that works from symbol names.  Only fragment.c uses this header.  */
#ifndef GMONFMT_SYMBOLS_FRAGMENT_NAME_H
#define GMONFMT_SYMBOLS_FRAGMENT_NAME_H

#include "gmonfmt/symbols/fragment.h"

/* Set FRAGMENT's parent to PARENT, which may be NULL, unless that would close a loop.  */
void fragment_adopt(struct symbol *fragment, const struct symbol *parent);

/* Set FRAGMENT throughout TABLE, and PARENT where a name tells it.  False if memory ran out.  */
bool fragments_link_by_name(struct symtab *table);

#endif
