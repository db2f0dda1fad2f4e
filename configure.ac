AC_PREREQ([2.69])
AC_INIT([mcountmt], [1.0])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_SRCDIR([gmonfmt/companion/companion.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST
AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AC_CHECK_TOOL([NM], [nm])
AC_SYS_LARGEFILE
AC_SEARCH_LIBS([dlopen], [dl])

# Before glibc 2.34, some of what the runtime calls lives outside libc.
reporter_libs=$LIBS
LIBS=
AC_SEARCH_LIBS([dlsym], [dl])
AC_SEARCH_LIBS([timer_create], [rt])
AC_SEARCH_LIBS([pthread_join], [pthread])
AC_SUBST([runtime_libs], [$LIBS])
LIBS=$reporter_libs

# IF_TARGET(CONDITION, THEN, ELSE): by the preprocessor, which knows of -m32, -mx32 and -march
# where the host's triple does not.
AC_DEFUN([IF_TARGET], [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !($1)
#error
#endif
int target;]])], [$2], [$3])])

# PORT_FLAG(FLAG): build the runtime with FLAG if the compiler takes it.
AC_DEFUN([PORT_FLAG], [users_cflags=$CFLAGS
CFLAGS="$CFLAGS $1"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [port_flags="$port_flags $1"])
CFLAGS=$users_cflags])

AC_MSG_CHECKING([for a port of the runtime])
port=none
IF_TARGET([__linux__ && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__], [
    IF_TARGET([__x86_64__ && __LP64__], [port=x86_64])
    IF_TARGET([__aarch64__ && __LP64__], [port=aarch64])
    IF_TARGET([__riscv_xlen == 64 && __riscv_atomic && __riscv_mul], [port=riscv64])
    IF_TARGET([__ARM_EABI__ && __ARM_ARCH >= 6 && __ARM_ARCH_ISA_ARM], [port=arm])
    IF_TARGET([__i386__ && __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8], [port=i386])])
AC_MSG_RESULT([$port])

AS_CASE([$port],
    [x86_64], [
        # The hooks leave the vector registers to the C code that they call.
        port_flags=-mgeneral-regs-only],
    [i386], [
        # The same, but without the x87 gcc would call libatomic.
        port_flags="-mno-sse -mno-mmx"],
    [aarch64], [
        # A program has branch protection only if all of its objects do.  libgcc's atomics have
        # none, and need a constructor.
        PORT_FLAG([-mbranch-protection=standard])
        PORT_FLAG([-mno-outline-atomics])],
    [riscv64], [
        # Relaxed code would use gp, which is not yet set in the earliest hooks.
        port_flags=-mno-relax],
    [arm], [
        # Raspberry Pi OS asks for plain ARMv6, but every Pi has ARMv6K's 64-bit atomics.
        port_flags=-marm
        IF_TARGET([__ARM_ARCH == 6], [
            IF_TARGET([__ARM_FP], [port_flags="-marm -march=armv6k -mfpu=vfp"],
                      [port_flags="-marm -march=armv6k"])])
        # Otherwise clang calls libc's __aeabi_memcpy, and not the runtime's memcpy.
        IF_TARGET([__clang__], [port_flags="$port_flags -meabi gnu"])])
AC_SUBST([port])
AC_SUBST([port_flags])
AM_CONDITIONAL([HAVE_PORT], [test "$port" != none])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test "$port" = none], [AC_MSG_WARN([the runtime has no port to $host, so only mtgprof will be built.
It reads profiles from any machine.  The ports are for little-endian Linux on x86-64, AArch64,
ARMv6 and later, RV64 with the M and A extensions, and i586 and later; where the compiler's
default is an older processor, put -march in CFLAGS.  A new port is one directory of
runtime/arch, with the hooks in assembly, system calls and register numbers for unwinding:
see runtime/arch/README.])])
