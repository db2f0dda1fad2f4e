noinst_LIBRARIES += reporter/libreporter.a
reporter_libreporter_a_SOURCES =

# Each folder uses only those before it.
include reporter/util/local.mk
include reporter/dwarf/local.mk
include reporter/options/local.mk
include reporter/input/local.mk
include reporter/callgraph/local.mk
include reporter/gnu/local.mk
include reporter/model/local.mk
include reporter/analysis/local.mk
include reporter/load/local.mk
include reporter/view/local.mk
include reporter/summary/local.mk
include reporter/html/local.mk
include reporter/export/local.mk

dist_man_MANS += reporter/mtgprof.1
EXTRA_DIST += reporter/README

bin_PROGRAMS += reporter/mtgprof
reporter_mtgprof_SOURCES = reporter/main.c
include reporter/run/local.mk
reporter_mtgprof_CPPFLAGS = $(AM_CPPFLAGS) -DPRELOAD_PATH='"$(libdir)/libmcountmt-preload.so"'
reporter_mtgprof_LDADD = reporter/libreporter.a gmonfmt/libgmonfmt.a

# --run knows where the preload library is installed, so a new libdir rebuilds it.
$(reporter_mtgprof_OBJECTS): runtime/libdir

# These print the version, which reaches them as a flag.
versioned = reporter/options/options.o reporter/export/callgrind.o reporter/export/speedscope.o
$(versioned): configure.ac
