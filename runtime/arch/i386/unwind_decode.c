/* The two x86 ports share one decoder.  */
#include "runtime/arch/x86_64/unwind_decode.c" // NOLINT(bugprone-suspicious-include)
