unwind_sources = \
	runtime/unwind/cache.c \
	runtime/unwind/cfi.c \
	runtime/unwind/code.c \
	runtime/unwind/eh_frame.c \
	runtime/unwind/eh_index.c \
	runtime/unwind/expression.c \
	runtime/unwind/frame.c \
	runtime/unwind/object_image.c \
	runtime/unwind/object_path.c \
	runtime/unwind/object_table.c \
	runtime/unwind/objects.c \
	runtime/unwind/objects_write.c \
	runtime/unwind/path.c \
	runtime/unwind/peek.c \
	runtime/unwind/recover.c \
	runtime/unwind/trace.c \
	runtime/unwind/unwind.c \
	runtime/unwind/walk.c

unwind_headers = \
	runtime/unwind/cache.h \
	runtime/unwind/code.h \
	runtime/unwind/eh_frame.h \
	runtime/unwind/frame.h \
	runtime/unwind/instruction.h \
	runtime/unwind/object.h \
	runtime/unwind/objects.h \
	runtime/unwind/path.h \
	runtime/unwind/peek.h \
	runtime/unwind/port.h \
	runtime/unwind/recover.h \
	runtime/unwind/trace.h \
	runtime/unwind/unwind.h \
	runtime/unwind/walk.h

EXTRA_DIST += runtime/unwind/README
