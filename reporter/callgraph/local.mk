reporter_libreporter_a_SOURCES += \
	reporter/callgraph/cycles.c reporter/callgraph/cycles.h \
	reporter/callgraph/graph.c reporter/callgraph/graph.h \
	reporter/callgraph/layout.c reporter/callgraph/layout.h \
	reporter/callgraph/link_order.c \
	reporter/callgraph/propagate.c reporter/callgraph/propagate.h \
	reporter/callgraph/relays.c reporter/callgraph/relays.h \
	reporter/callgraph/table_counts.c \
	reporter/callgraph/table_flat.c \
	reporter/callgraph/table_graph.c \
	reporter/callgraph/table_index.c \
	reporter/callgraph/tables.h

EXTRA_DIST += reporter/callgraph/README
