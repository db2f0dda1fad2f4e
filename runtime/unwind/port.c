/* Automake takes no substitution in a list of sources, so the include path picks the port.  */
#include "unwind_port.c" // NOLINT(bugprone-suspicious-include)
