/* Listings in the manner of nm, as -S and -R take them.  */
#ifndef REPORTER_INPUT_LISTING_H
#define REPORTER_INPUT_LISTING_H

#include "reporter/util/map.h"

#include <stdbool.h>
#include <stdio.h>

/* From a line "[FILE:]ADDRESS TYPE NAME".  */
struct listed_symbol {
    uint64_t address;
    const char *name;
    const char *file; /* NULL if the line names none */
    char type;        /* nm's letter */
};

struct symbol_listing {
    struct listed_symbol *symbols; /* in the order listed */
    size_t count;
    struct string_set strings;
};

/* Read the file at PATH, whose lines end in LF, CRLF or CR.  A byte order mark is skipped, and so
   are lines of any other form, such as those for undefined symbols.  False after a message if it
   cannot be read or has no symbol.  Either way, end with symbol_listing_fini.  */
bool symbol_listing_init(struct symbol_listing *listing, const char *path);
void symbol_listing_fini(struct symbol_listing *listing);

/* Add the symbols in what remains of IN.  */
void symbol_listing_read(struct symbol_listing *listing, FILE *in);

#endif
