/* Decodes just enough machine code to name PLT stubs and OpenMP regions, on x86-64, i386, AArch64,
   ARM and RISC-V.  On other machines nothing is found.  Nothing here allocates.  */
#ifndef GMONFMT_SYMBOLS_MACHINE_H
#define GMONFMT_SYMBOLS_MACHINE_H

#include "gmonfmt/symbols/elf_file.h"

struct machine_code {
    const struct elf_file *elf;
    uint64_t got; /* from machine_got */
    uint64_t address;
    const uint8_t *bytes;
    size_t size;
};

/* The address that position-independent i386 code keeps in a register.  */
uint64_t machine_got(const struct elf_file *elf);

/* Set CODE to the whole segment of ELF that holds ADDRESS.  False if there is none.  */
bool machine_segment(struct machine_code *code, const struct elf_file *elf, uint64_t address);

/* If a PLT stub begins at OFFSET, set *SLOT to the address of the pointer that it jumps through and
   return how many bytes were decoded; else return 0.  */
size_t machine_stub(const struct machine_code *code, size_t offset, uint64_t *slot);

/* Report each address from LOW to HIGH, both included, that CODE seems to take, call or jump to.
   Instructions are not told from data, so only an exact match with a known address is evidence.  */
struct machine_search {
    uint64_t low, high;
    void (*found)(void *context, uint64_t address);
    void *context;
};

void machine_references(const struct machine_code *code, const struct machine_search *search);

/* The same without the calls and jumps.  Whole addresses among the instructions are reported too,
   if the file is loaded at a fixed address.  */
void machine_pointers(const struct machine_code *code, const struct machine_search *search);

#endif
