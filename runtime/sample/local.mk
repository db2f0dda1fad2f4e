runtime_files += \
	runtime/sample/event.c runtime/sample/event.h \
	runtime/sample/sampler.c runtime/sample/sampler.h \
	runtime/sample/signal_stack.c runtime/sample/signal_stack.h \
	runtime/sample/tree.c runtime/sample/tree.h \
	runtime/sample/waits.c runtime/sample/waits.h
