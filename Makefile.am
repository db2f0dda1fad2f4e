AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion -Wstrict-prototypes -Wmissing-prototypes
ARFLAGS = cr

bin_PROGRAMS =
noinst_LIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = bootstrap

include gmonfmt/local.mk
include runtime/local.mk
include reporter/local.mk
include testsuite/local.mk
include testsuite/toolchains/local.mk
