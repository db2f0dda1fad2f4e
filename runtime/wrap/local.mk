runtime_files += \
	runtime/wrap/api.c \
	runtime/wrap/wrap_kernel.c \
	runtime/wrap/wrap_kill.c \
	runtime/wrap/wrap_memory.c \
	runtime/wrap/wrap_process.c \
	runtime/wrap/wrap_rights.c \
	runtime/wrap/wrap_signals.c \
	runtime/wrap/wrap_threads.c
