gnu_sources = \
	reporter/gnu/cycles.c reporter/gnu/cycles.h \
	reporter/gnu/graph.c reporter/gnu/graph.h \
	reporter/gnu/layout.c reporter/gnu/layout.h \
	reporter/gnu/link_order.c \
	reporter/gnu/listing.c reporter/gnu/listing.h \
	reporter/gnu/propagate.c reporter/gnu/propagate.h \
	reporter/gnu/symspec.c reporter/gnu/symspec.h \
	reporter/gnu/table_counts.c \
	reporter/gnu/table_flat.c \
	reporter/gnu/table_graph.c \
	reporter/gnu/table_index.c \
	reporter/gnu/tables.h
