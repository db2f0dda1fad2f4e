reporter_libreporter_a_SOURCES += \
	reporter/load/arrange.c \
	reporter/load/axis.c reporter/load/axis.h \
	reporter/load/cpus.c reporter/load/cpus.h \
	reporter/load/elapsed.c \
	reporter/load/build_search.c reporter/load/build_search.h \
	reporter/load/jit.c reporter/load/jit.h \
	reporter/load/naming.c reporter/load/naming.h \
	reporter/load/notes.c \
	reporter/load/idle.c reporter/load/idle.h \
	reporter/load/load.c reporter/load/load.h \
	reporter/load/load_companion.c \
	reporter/load/load_gmon.c \
	reporter/load/load_locks.c reporter/load/load_locks.h \
	reporter/load/load_thread.c reporter/load/load_thread.h \
	reporter/load/load_timeline.c reporter/load/load_timeline.h \
	reporter/load/loader.c reporter/load/loader.h \
	reporter/load/lock_step.c reporter/load/lock_step.h \
	reporter/load/module.c reporter/load/module.h \
	reporter/load/nesting.c reporter/load/nesting.h \
	reporter/load/ownership.c reporter/load/ownership.h \
	reporter/load/picks.c reporter/load/picks.h \
	reporter/load/pointers.c reporter/load/pointers.h \
	reporter/load/program.c reporter/load/program.h \
	reporter/load/resolve.c reporter/load/resolve.h \
	reporter/load/runs.c reporter/load/runs.h \
	reporter/load/splice.c reporter/load/splice.h \
	reporter/load/thin_entries.c reporter/load/thin_entries.h \
	reporter/load/variables.c reporter/load/variables.h

EXTRA_DIST += reporter/load/README
