runtime_files += \
	runtime/count/arcs.c runtime/count/arcs.h \
	runtime/count/hook.c runtime/count/hook.h
