include reporter/dwarf/local.mk
include reporter/gnu/local.mk
include reporter/views.mk

reporter_core_sources = \
	reporter/alloc.c reporter/alloc.h \
	reporter/arguments.c reporter/arguments.h \
	reporter/crews.c reporter/crews.h \
	reporter/demangle.c reporter/demangle.h \
	reporter/diag.c reporter/diag.h \
	reporter/inputs.c reporter/inputs.h \
	reporter/load.c reporter/load.h \
	reporter/load_companion.c \
	reporter/load_gmon.c \
	reporter/load_thread.c reporter/load_thread.h \
	reporter/loader.c reporter/loader.h \
	reporter/map.c reporter/map.h \
	reporter/module.c reporter/module.h \
	reporter/option_table.c reporter/option_table.h \
	reporter/options.c reporter/options.h \
	reporter/profile.c reporter/profile.h \
	reporter/record.c reporter/record.h \
	reporter/resolve.c reporter/resolve.h \
	reporter/splice.c reporter/splice.h \
	reporter/tally.c reporter/tally.h \
	reporter/tally_graph.c reporter/tally_graph.h \
	reporter/tally_sum.c reporter/tally_sum.h \
	reporter/text.c reporter/text.h \
	reporter/tree.c reporter/tree.h \
	reporter/view.c reporter/view.h \
	reporter/view_by.c \
	reporter/view_crews.c \
	reporter/view_json.c \
	reporter/view_summary.c \
	reporter/view_tables.c \
	reporter/view_text.c \
	reporter/view_tree.c

noinst_LIBRARIES += reporter/libreporter.a
reporter_libreporter_a_SOURCES = $(reporter_core_sources) \
	$(dwarf_sources) $(gnu_sources) $(views_sources)

dist_man_MANS += reporter/mtgprof.1
EXTRA_DIST += reporter/README reporter/gnu/README

bin_PROGRAMS += reporter/mtgprof
reporter_mtgprof_SOURCES = reporter/main.c reporter/run.c reporter/run.h
reporter_mtgprof_CPPFLAGS = $(AM_CPPFLAGS) -DPRELOAD_PATH='"$(libdir)/libmcountmt-preload.so"'
reporter_mtgprof_LDADD = reporter/libreporter.a gmonfmt/libgmonfmt.a

# --run knows where the preload library is installed, so a new libdir rebuilds it.
$(reporter_mtgprof_OBJECTS): runtime/libdir
