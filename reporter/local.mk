include reporter/dwarf/local.mk
include reporter/gnu/local.mk
include reporter/views.mk

reporter_core_sources = \
	reporter/alloc.c reporter/alloc.h \
	reporter/diag.c reporter/diag.h \
	reporter/inputs.c reporter/inputs.h \
	reporter/map.c reporter/map.h \
	reporter/text.c reporter/text.h

noinst_LIBRARIES += reporter/libreporter.a
reporter_libreporter_a_SOURCES = $(reporter_core_sources) \
	$(dwarf_sources) $(gnu_sources) $(views_sources)
