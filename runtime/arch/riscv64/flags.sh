# shellcheck shell=sh
# The runtime's compiler flags on RISC-V.  configure reads this; see ../README.

# Relaxed code would use gp, which is not yet set in the earliest hooks.
add_flags -mno-relax
