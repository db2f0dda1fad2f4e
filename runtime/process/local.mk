runtime_files += \
	runtime/process/control.c runtime/process/control.h \
	runtime/process/copies.c runtime/process/copies.h \
	runtime/process/helper.c runtime/process/helper.h \
	runtime/process/life.c runtime/process/life.h \
	runtime/process/signals.c runtime/process/signals.h
