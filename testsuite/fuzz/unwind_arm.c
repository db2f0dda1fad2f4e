/* unwind.c, with the decoder and tables of runtime/arch/arm.  */
#include "unwind.c" // NOLINT(bugprone-suspicious-include)
