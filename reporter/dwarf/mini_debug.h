/* The section .gnu_debugdata, which Fedora and its kin leave in a stripped object: an ELF file,
   compressed with xz, with the symbols that .dynsym lacks.  The system's liblzma unpacks it.  */
#ifndef REPORTER_DWARF_MINI_DEBUG_H
#define REPORTER_DWARF_MINI_DEBUG_H

#include "gmonfmt/symbols/elf_file.h"

/* Open that file of ELF as INNER, whose bytes are *BYTES, to be freed.  Returns NULL, or why it
   cannot be read.  Then, or if ELF has none, INNER is empty and *BYTES is NULL.  */
const char *mini_debug_open(const struct elf_file *elf, struct elf_file *inner, uint8_t **bytes);

#endif
