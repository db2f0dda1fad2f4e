/* The entries of an executable's symbol table that one profile depends on.  Sorting all the others
   would make the exit of a large program slow.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_SYMBOLS_SYMTAB_SUBSET_H
#define GMONFMT_SYMBOLS_SYMTAB_SUBSET_H

#include "gmonfmt/base/buffer.h"
#include "gmonfmt/symbols/elf_file.h"

/* All fields are private.  */
struct symtab_subset {
    uint64_t low, size;
    struct buffer wanted;   /* a bit for each granule of code */
    struct buffer followed; /* addresses */
    struct buffer indexes;
};

/* Start an empty subset for the SIZE bytes of code at LOW.  SIZE must be below 2^33.  */
void symtab_subset_init(struct symtab_subset *subset, uint64_t low, uint64_t size);
void symtab_subset_fini(struct symtab_subset *subset);

/* Declare that ADDRESS, or the byte before it, will be looked up.  */
void symtab_subset_want(struct symtab_subset *subset, uint64_t address);

/* The same, and that the function at ADDRESS will be followed through its jumps to others.  */
void symtab_subset_follow(struct symtab_subset *subset, uint64_t address);

/* Narrow ELF's .symtab to the symbols around the wanted addresses, the parents and siblings of the
   fragments among them, and those whose names start with PREFIX.  ELF is left whole where that
   cannot be done, or most of the code is wanted.  */
void symtab_subset_apply(struct symtab_subset *subset, struct elf_file *elf, const char *prefix);

#endif
