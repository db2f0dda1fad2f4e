unwind_sources = \
	runtime/unwind/cache.c \
	runtime/unwind/cfi.c \
	runtime/unwind/eh_frame.c \
	runtime/unwind/eh_index.c \
	runtime/unwind/expression.c \
	runtime/unwind/frame.c \
	runtime/unwind/object_image.c \
	runtime/unwind/object_path.c \
	runtime/unwind/object_table.c \
	runtime/unwind/objects.c \
	runtime/unwind/peek.c \
	runtime/unwind/unwind.c \
	runtime/unwind/port.c

unwind_headers = \
	runtime/unwind/cache.h \
	runtime/unwind/eh_frame.h \
	runtime/unwind/frame.h \
	runtime/unwind/object.h \
	runtime/unwind/objects.h \
	runtime/unwind/peek.h \
	runtime/unwind/port.h \
	runtime/unwind/unwind.h \
	runtime/arch/x86_64/unwind_port.c \
	runtime/arch/x86_64/unwind_port.h
