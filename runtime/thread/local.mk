runtime_files += \
	runtime/thread/thread.c runtime/thread/thread.h \
	runtime/thread/threads.c runtime/thread/threads.h
