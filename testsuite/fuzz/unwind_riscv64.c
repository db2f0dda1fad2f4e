/* unwind.c, with the decoder and tables of runtime/arch/riscv64.  */
#include "unwind.c" // NOLINT(bugprone-suspicious-include)
