AC_INIT([app], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([profile], [AS_HELP_STRING([--enable-profile], [count calls and sample with mcountmt])])
AS_IF([test "$enable_profile" = yes],
      [PKG_CHECK_MODULES([PROFILE], [mcountmt])
       PROFILE_CFLAGS="-pg $PROFILE_CFLAGS"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
