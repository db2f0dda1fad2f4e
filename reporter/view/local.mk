reporter_libreporter_a_SOURCES += \
	reporter/view/diff.h reporter/view/diff_causes.c reporter/view/diff_limits.c \
	reporter/view/listing.h \
	reporter/view/source.c reporter/view/source.h \
	reporter/view/table_writer.c reporter/view/table_writer.h \
	reporter/view/thread_groups.c reporter/view/thread_groups.h \
	reporter/view/view.c reporter/view/view.h \
	reporter/view/view_by.c \
	reporter/view/view_diff.c \
	reporter/view/view_header.c \
	reporter/view/view_hot_source.c \
	reporter/view/view_idle.c \
	reporter/view/view_imbalance.c \
	reporter/view/view_lanes.c \
	reporter/view/view_lines.c \
	reporter/view/view_locks.c \
	reporter/view/view_scaling.c \
	reporter/view/view_source.c \
	reporter/view/view_tables.c \
	reporter/view/view_text.c \
	reporter/view/view_thread_groups.c \
	reporter/view/view_timeline.c reporter/view/view_timeline.h \
	reporter/view/view_tree.c \
	reporter/view/view_waiting.c

EXTRA_DIST += reporter/view/README
