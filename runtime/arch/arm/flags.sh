# shellcheck shell=sh
# The runtime's compiler flags on 32-bit ARM.  configure reads this; see ../README.

add_flags -marm

# Raspberry Pi OS asks for plain ARMv6, but every Pi has ARMv6K's 64-bit atomics.
if target_is '__ARM_ARCH == 6'; then
    add_flags -march=armv6k
    if target_is __ARM_FP; then
        add_flags -mfpu=vfp
    fi
fi

# Otherwise clang calls libc's __aeabi_memcpy, and not the runtime's memcpy.
if target_is __clang__; then
    add_flags -meabi gnu
fi
