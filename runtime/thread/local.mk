runtime_files += \
	runtime/thread/hold.c runtime/thread/hold.h \
	runtime/thread/thread_data.c runtime/thread/thread_data.h \
	runtime/thread/thread_list.c runtime/thread/thread_list.h \
	runtime/thread/thread_record.c runtime/thread/thread_record.h
