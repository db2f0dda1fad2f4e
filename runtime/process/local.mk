runtime_files += \
	runtime/process/confinement.c runtime/process/confinement.h \
	runtime/process/control.c runtime/process/control.h \
	runtime/process/copies.c runtime/process/copies.h \
	runtime/process/dispatch.c runtime/process/dispatch.h \
	runtime/process/fatal_signals.c runtime/process/fatal_signals.h \
	runtime/process/go_program.c runtime/process/go_program.h \
	runtime/process/helper_thread.c runtime/process/helper_thread.h \
	runtime/process/lifecycle.c runtime/process/lifecycle.h
