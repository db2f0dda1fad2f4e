/* The symbols that --gnu reports on: GNU gprof's choice from the executable, or those of -S.  */
#ifndef REPORTER_GNU_SYMBOLS_H
#define REPORTER_GNU_SYMBOLS_H

#include "gmonfmt/symbols/symtab.h"
#include "reporter/input/listing.h"
#include "reporter/options/options.h"

struct gnu_symbols {
    struct symbol *items; /* by address; each reaches to the next, the last to the end of .text */
    uint32_t count;
    struct symbol_listing listing;
};

/* ELF must outlive SYMBOLS.  False after a message.  Either way, end with gnu_symbols_fini.  */
bool gnu_symbols_init(struct gnu_symbols *symbols, const struct elf_file *elf,
                      const struct options *options);
void gnu_symbols_fini(struct gnu_symbols *symbols);

/* How many of the symbols start at or before ADDRESS.  */
uint32_t gnu_symbols_rank(const struct gnu_symbols *symbols, uint64_t address);

#endif
