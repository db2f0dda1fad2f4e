AC_PREREQ([2.69])
AC_INIT([mcountmt], [1.0])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_SRCDIR([gmonfmt/companion.h])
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

AS_CASE([$host_cpu],
        [x86_64], [port=x86_64 port_flags=-mgeneral-regs-only],
        [port=none])
AC_SUBST([port])
AC_SUBST([port_flags])
AM_CONDITIONAL([HAVE_PORT], [test "$port" != none])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
