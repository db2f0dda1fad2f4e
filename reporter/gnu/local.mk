reporter_libreporter_a_SOURCES += \
	reporter/gnu/assign.c reporter/gnu/assign.h \
	reporter/gnu/cycles.c reporter/gnu/cycles.h \
	reporter/gnu/driver.c reporter/gnu/driver.h \
	reporter/gnu/file_info.c \
	reporter/gnu/graph.c reporter/gnu/graph.h \
	reporter/gnu/layout.c reporter/gnu/layout.h \
	reporter/gnu/link_order.c \
	reporter/gnu/propagate.c reporter/gnu/propagate.h \
	reporter/gnu/records.c reporter/gnu/records.h \
	reporter/gnu/sum.c \
	reporter/gnu/symbols.c reporter/gnu/symbols.h \
	reporter/gnu/table_counts.c \
	reporter/gnu/table_flat.c \
	reporter/gnu/table_graph.c \
	reporter/gnu/table_index.c \
	reporter/gnu/tables.h

EXTRA_DIST += reporter/gnu/README
