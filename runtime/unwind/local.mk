runtime_files += \
	runtime/unwind/cache.c runtime/unwind/cache.h \
	runtime/unwind/cfi.c \
	runtime/unwind/eh_frame.c runtime/unwind/eh_frame.h \
	runtime/unwind/eh_index.c \
	runtime/unwind/expression.c \
	runtime/unwind/fold.h \
	runtime/unwind/frame.c runtime/unwind/frame.h \
	runtime/unwind/infer/code.c runtime/unwind/infer/code.h \
	runtime/unwind/infer/instruction.h \
	runtime/unwind/infer/path.c runtime/unwind/infer/path.h \
	runtime/unwind/infer/recover.c runtime/unwind/infer/recover.h \
	runtime/unwind/infer/trace.c runtime/unwind/infer/trace.h \
	runtime/unwind/own_stack.c runtime/unwind/own_stack.h \
	runtime/unwind/port.h \
	runtime/unwind/recursion.c runtime/unwind/recursion.h \
	runtime/unwind/unwind.c runtime/unwind/unwind.h \
	runtime/unwind/walk.c runtime/unwind/walk.h

EXTRA_DIST += runtime/unwind/README
