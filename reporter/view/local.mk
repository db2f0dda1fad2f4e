reporter_libreporter_a_SOURCES += \
	reporter/view/crews.c reporter/view/crews.h \
	reporter/view/sheet.c reporter/view/sheet.h \
	reporter/view/source.c reporter/view/source.h \
	reporter/view/view.c reporter/view/view.h \
	reporter/view/view_by.c \
	reporter/view/view_crews.c \
	reporter/view/view_diff.c \
	reporter/view/view_imbalance.c \
	reporter/view/view_lines.c \
	reporter/view/view_source.c \
	reporter/view/view_summary.c \
	reporter/view/view_tables.c \
	reporter/view/view_text.c \
	reporter/view/view_tree.c \
	reporter/view/view_waiting.c
