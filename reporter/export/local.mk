reporter_libreporter_a_SOURCES += \
	reporter/export/callgrind.c \
	reporter/export/csv.c \
	reporter/export/dot.c \
	reporter/export/excerpts.c reporter/export/excerpts.h \
	reporter/export/export.h \
	reporter/export/firefox.c \
	reporter/export/folded.c \
	reporter/export/html.c reporter/export/html.h \
	reporter/export/html_locks.c \
	reporter/export/html_scaling.c \
	reporter/export/html_scope.c \
	reporter/export/html_teams.c \
	reporter/export/html_timeline.c \
	reporter/export/html_writer.c \
	reporter/export/json.c \
	reporter/export/label.c reporter/export/label.h \
	reporter/export/pprof.c \
	reporter/export/speedscope.c \
	reporter/export/svg.c
