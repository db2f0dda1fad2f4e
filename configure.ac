AC_PREREQ([2.69])
AC_INIT([mcountmt], [1.1])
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

# Before glibc 2.34, some of what the runtime calls lives outside libc.  Each library is put before
# those found earlier, and in a static link librt must come before libpthread.
reporter_libs=$LIBS
LIBS=
AC_SEARCH_LIBS([dlsym], [dl])
AC_SEARCH_LIBS([pthread_join], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])
AC_SUBST([runtime_libs], [$LIBS])
LIBS=$reporter_libs

# target_is CONDITION: ask the preprocessor, which knows of -m32, -mx32 and -march where the
# host's triple does not.  A port's flags.sh may call this function and the next two.
target_is() {
    target_condition=$1
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <limits.h> /* for libc's version */
#if !($target_condition)
#error
#endif
int target;]])], [target_matches=true], [target_matches=false])
    $target_matches
}

# add_flags FLAG...: build the runtime with each FLAG.
add_flags() {
    port_flags="$port_flags $*"
}

# add_flag_if_accepted FLAG: the same, if the compiler takes FLAG.
add_flag_if_accepted() {
    tried_flag=$1
    users_cflags=$CFLAGS
    CFLAGS="$CFLAGS $tried_flag"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM()], [add_flags "$tried_flag"])
    CFLAGS=$users_cflags
}

if target_is '__clang__ ? __clang_major__ < 14 : __GNUC__ < 8'; then
    AC_MSG_ERROR([$CC is not gcc 8 or later, nor clang 14 or later.
Name such a compiler with CC=.  On RHEL 7, devtoolset-8 has one.])
fi
if target_is '__GLIBC__ == 2 && __GLIBC_MINOR__ < 17 || __BIONIC__'; then
    AC_MSG_ERROR([the C library that $CC uses is not glibc 2.17 or later, nor musl.])
fi
AS_CASE([$cross_compiling,$host_os], [no,linux*], [
    kernel=`uname -r`
    AS_VERSION_COMPARE([$kernel], [3.10],
        [AC_MSG_ERROR([this machine runs Linux $kernel, and mcountmt needs 3.10 or later.])])])

AC_MSG_CHECKING([for a port of the runtime])
port=none
port_flags=
if target_is '__linux__ && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__'; then
    while read -r folder _ _ _ _ _ condition; do
        AS_CASE([$folder], ['' | '#'*], [continue])
        if target_is "$condition" </dev/null; then
            port=$folder
            break
        fi
    done <"$srcdir/runtime/arch/ports"
fi
AC_MSG_RESULT([$port])

# Older gccs take a compound literal inside a designated initializer for a mistake.
if target_is '!__clang__ && __GNUC__ < 11'; then
    add_flags -Wno-missing-field-initializers
fi
if test -f "$srcdir/runtime/arch/$port/flags.sh"; then
    . "$srcdir/runtime/arch/$port/flags.sh"
fi
AC_SUBST([port])
AC_SUBST([port_flags])
AM_CONDITIONAL([HAVE_PORT], [test "$port" != none])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test "$port" = none], [AC_MSG_WARN([the runtime has no port to $host, so only mtgprof will be built.
It reads profiles from any machine.  The ports are for little-endian Linux, and runtime/arch/ports
says what each needs of the processor; where the compiler's default is an older processor, put
-march in CFLAGS.  A new port is a row of that table and one directory of runtime/arch, with the
hooks in assembly, system calls and register numbers for unwinding:
see runtime/arch/README.])])
