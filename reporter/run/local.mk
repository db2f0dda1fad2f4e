reporter_mtgprof_SOURCES += \
	reporter/run/explain.c reporter/run/explain.h \
	reporter/run/keep.c reporter/run/keep.h \
	reporter/run/launch.c reporter/run/launch.h \
	reporter/run/run.c reporter/run/run.h \
	reporter/run/spool.c reporter/run/spool.h \
	reporter/run/watch.c reporter/run/watch.h
EXTRA_DIST += reporter/run/README
