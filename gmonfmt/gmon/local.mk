gmonfmt_freestanding += \
	gmonfmt/gmon/file_name.c gmonfmt/gmon/file_name.h \
	gmonfmt/gmon/gmon.h \
	gmonfmt/gmon/gmon_wire.h \
	gmonfmt/gmon/gmon_write.c \
	gmonfmt/gmon/gnu_map.c gmonfmt/gmon/gnu_map.h \
	gmonfmt/gmon/needed_symbols.c gmonfmt/gmon/needed_symbols.h \
	gmonfmt/gmon/to_gmon.c gmonfmt/gmon/to_gmon.h
gmonfmt_hosted += gmonfmt/gmon/gmon_read.c
