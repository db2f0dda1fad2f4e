# shellcheck shell=sh
# The runtime's compiler flags on x86-64.  configure reads this; see ../README.

# The hooks do not save the vector registers, so the C code that they call must not use them.
add_flags -mgeneral-regs-only

# With TLS descriptors, glibc gives a plugin static TLS if it has some to spare.
add_flag_if_accepted -mtls-dialect=gnu2
