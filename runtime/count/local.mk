runtime_files += \
	runtime/count/arcs.c runtime/count/arcs.h \
	runtime/count/counter.c runtime/count/counter.h \
	runtime/count/front.c runtime/count/front.h \
	runtime/count/hook.h
