reporter_libreporter_a_SOURCES += \
	reporter/dwarf/call_sites.c reporter/dwarf/call_sites.h \
	reporter/dwarf/constants.h \
	reporter/dwarf/debug_file.c reporter/dwarf/debug_file.h \
	reporter/dwarf/dwarf.c reporter/dwarf/dwarf.h \
	reporter/dwarf/dwarf_context.c reporter/dwarf/dwarf_context.h \
	reporter/dwarf/entry.c reporter/dwarf/entry.h \
	reporter/dwarf/form.c reporter/dwarf/form.h \
	reporter/dwarf/lines.c reporter/dwarf/lines.h \
	reporter/dwarf/members.c reporter/dwarf/members.h \
	reporter/dwarf/mini_debug.c reporter/dwarf/mini_debug.h \
	reporter/dwarf/packed.c reporter/dwarf/packed.h \
	reporter/dwarf/path.c reporter/dwarf/path.h \
	reporter/dwarf/qualifier.c reporter/dwarf/qualifier.h \
	reporter/dwarf/ranges.c reporter/dwarf/ranges.h \
	reporter/dwarf/scopes.c reporter/dwarf/scopes.h \
	reporter/dwarf/sections.c reporter/dwarf/sections.h \
	reporter/dwarf/spans.c reporter/dwarf/spans.h \
	reporter/dwarf/split.c reporter/dwarf/split.h \
	reporter/dwarf/unit.c reporter/dwarf/unit.h \
	reporter/dwarf/walk.c reporter/dwarf/walk.h

EXTRA_DIST += reporter/dwarf/README
