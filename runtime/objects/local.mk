runtime_files += \
	runtime/objects/object.h \
	runtime/objects/object_image.c \
	runtime/objects/object_path.c \
	runtime/objects/object_table.c \
	runtime/objects/object_versions.c runtime/objects/object_versions.h \
	runtime/objects/objects.c runtime/objects/objects.h \
	runtime/objects/objects_write.c \
	runtime/objects/safe_read.c runtime/objects/safe_read.h

EXTRA_DIST += runtime/objects/README
