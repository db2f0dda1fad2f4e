/* Where an address of the executable must be written for GNU gprof to credit the right function.
   Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_GMON_GNU_MAP_H
#define GMONFMT_GMON_GNU_MAP_H

#include "gmonfmt/companion/companion.h"
#include "gmonfmt/symbols/symtab.h"
#include "gmonfmt/symbols/symtab_subset.h"

/* An address, and the extent of the symbol that GNU gprof takes it for.  HIGH is zero for none.  */
struct gnu_spot {
    uint64_t address;
    uint64_t low, high;
};

struct gnu_map {
    struct symtab symbols; /* the true ones */
    bool moves;            /* else addresses stay true */
    /* None where the runtime is not part of the executable.  */
    struct gnu_spot overhead;
    struct gnu_spot outside, unnamed; /* nor where addresses stay true */
    struct symtab gnu_symbols;
};

/* EXECUTABLE may be NULL.  The map is right for the addresses of WANTED, or for all if that is
   NULL. It needs gnu_map_fini even if memory ran out and this is false.  */
bool gnu_map_init(struct gnu_map *map, const uint8_t *executable, size_t size,
                  struct symtab_subset *wanted, bool raw);
void gnu_map_fini(struct gnu_map *map);

/* A symbol_finder for the executable alone.  */
const struct symbol *gnu_map_symbol(void *map, place_t place);

/* Set SPOT for PLACE.  False if that is foreign to the executable: a library, or a stub for one. */
bool gnu_map_place(const struct gnu_map *map, place_t place, struct gnu_spot *spot);

#endif
