runtime_files += \
	runtime/base/claim.h \
	runtime/base/cpus.c runtime/base/cpus.h \
	runtime/base/diag.c runtime/base/diag.h \
	runtime/base/filters.c runtime/base/filters.h \
	runtime/base/lineage.c runtime/base/lineage.h \
	runtime/base/lock.c runtime/base/lock.h \
	runtime/base/path_search.c runtime/base/path_search.h \
	runtime/base/proc_file.c runtime/base/proc_file.h \
	runtime/base/real_libc.c runtime/base/real_libc.h \
	runtime/base/seccomp.c runtime/base/seccomp.h \
	runtime/base/settings.c runtime/base/settings.h \
	runtime/base/side_thread.c runtime/base/side_thread.h \
	runtime/base/state.c runtime/base/state.h \
	runtime/base/stopwatch.h \
	runtime/base/string.c \
	runtime/base/sys.c runtime/base/sys.h \
	runtime/base/text.c runtime/base/text.h \
	runtime/base/thread_locals.c runtime/base/thread_locals.h
