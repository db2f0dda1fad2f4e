# shellcheck shell=sh
# The runtime's compiler flags on AArch64.  configure reads this; see ../README.

# A program has branch protection only if all of its objects do.  libgcc's atomics have none, and
# need a constructor.
add_flag_if_accepted -mbranch-protection=standard
add_flag_if_accepted -mno-outline-atomics
