reporter_libreporter_a_SOURCES += \
	reporter/summary/hot_path.c \
	reporter/summary/next.c \
	reporter/summary/screen.c reporter/summary/screen.h \
	reporter/summary/sections.c reporter/summary/sections.h \
	reporter/summary/summary.c reporter/summary/summary.h \
	reporter/summary/tables.c \
	reporter/summary/threads.c \
	reporter/summary/verdict.c

EXTRA_DIST += reporter/summary/README
