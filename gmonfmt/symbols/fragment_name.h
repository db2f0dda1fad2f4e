/* The parts of fragment.h that read names, as the rest of it needs them.  */
#ifndef GMONFMT_SYMBOLS_FRAGMENT_NAME_H
#define GMONFMT_SYMBOLS_FRAGMENT_NAME_H

#include "gmonfmt/symbols/fragment.h"

/* Make PARENT, which may be NULL, that of FRAGMENT, unless that would close a loop.  */
void fragment_adopt(struct symbol *fragment, const struct symbol *parent);

/* Set FRAGMENT throughout TABLE, and PARENT where a name tells it.  False if memory ran out.  */
bool fragments_link_by_name(struct symtab *table);

#endif
