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
    struct elf_file elf;
    struct symtab symbols; /* every function, with its true size */
    bool moves;            /* false if addresses are written as recorded */
    /* The runtime's three bucket symbols, which take time and calls that no function can.  Each is
       empty where the runtime is not linked into the executable.  */
    struct gnu_spot overhead;
    struct gnu_spot outside, unnamed; /* also empty unless MOVES */
    struct symtab gnu_symbols;
    struct buffer found;     /* what gnu_map_symbol found lately, by address */
    struct buffer resolvers; /* pointers to the symbols named like f.resolver */
};

/* EXECUTABLE may be NULL.  The map is right for the addresses in WANTED, or for all if that is
   NULL.  RAW keeps addresses as recorded.  False if memory ran out; the map needs gnu_map_fini
   whatever the result.  */
bool gnu_map_init(struct gnu_map *map, const uint8_t *executable, size_t size,
                  struct symtab_subset *wanted, bool raw);
void gnu_map_fini(struct gnu_map *map);

/* A symbol_finder for the executable alone.  */
const struct symbol *gnu_map_symbol(void *map, place_t place);

/* Set SPOT to where PLACE must be written.  False if PLACE is in a library or a PLT stub.  */
bool gnu_map_place(const struct gnu_map *map, place_t place, struct gnu_spot *spot);

#endif
