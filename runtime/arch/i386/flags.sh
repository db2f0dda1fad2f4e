# shellcheck shell=sh
# The runtime's compiler flags on i386.  configure reads this; see ../README.

# The hooks do not save the vector registers, so the C code that they call must not use them.
# -mgeneral-regs-only would forbid the x87 too, and gcc would then call libatomic.
add_flags -mno-sse -mno-mmx

# With TLS descriptors, glibc gives a plugin static TLS if it has some to spare.
add_flag_if_accepted -mtls-dialect=gnu2
