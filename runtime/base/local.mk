runtime_files += \
	runtime/base/lock.c runtime/base/lock.h \
	runtime/base/next.c runtime/base/next.h \
	runtime/base/rows.c runtime/base/rows.h \
	runtime/base/say.c runtime/base/say.h \
	runtime/base/settings.c runtime/base/settings.h \
	runtime/base/state.c runtime/base/state.h \
	runtime/base/stopwatch.h \
	runtime/base/string.c \
	runtime/base/sys.c runtime/base/sys.h \
	runtime/base/text.c runtime/base/text.h
