/* The stubs of the procedure linkage tables.  Linkers lay them out in many ways, so each stub is
   decoded and named by the relocation of the slot that it jumps through.  No malloc or stdio.  */
#ifndef GMONFMT_SYMBOLS_PLT_H
#define GMONFMT_SYMBOLS_PLT_H

#include "gmonfmt/base/buffer.h"
#include "gmonfmt/symbols/elf_file.h"

struct plt_stub {
    uint64_t address, end;
    const char *callee; /* "" if the relocation has no symbol */
    uint64_t resolver;  /* if CALLEE is "", the indirect function that fills the slot */
};

bool plt_is_section(const struct elf_section *section);

/* Append a struct plt_stub for each stub of ELF.  Together they cover the PLT sections.  False if
   memory ran out.  */
bool plt_find_stubs(struct buffer *stubs, const struct elf_file *elf);

/* A slot of the global offset table that the dynamic linker fills with a function's address.  */
struct plt_import {
    uint64_t slot;
    const char *name; /* "" where an indirect function of the same file chooses it */
};

/* Append a struct plt_import for each slot that a stub, or code built with -fno-plt, can branch
   through.  */
void plt_find_imports(struct buffer *imports, const struct elf_file *elf);

#endif
