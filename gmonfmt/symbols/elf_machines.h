/* <elf.h>, with the machines that glibc before 2.27 does not name.  */
#ifndef GMONFMT_SYMBOLS_ELF_MACHINES_H
#define GMONFMT_SYMBOLS_ELF_MACHINES_H

#include <elf.h>

#ifndef EM_RISCV
#define EM_RISCV 243
#endif

#endif
