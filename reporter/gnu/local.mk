reporter_libreporter_a_SOURCES += \
	reporter/gnu/assign.c reporter/gnu/assign.h \
	reporter/gnu/driver.c reporter/gnu/driver.h \
	reporter/gnu/file_info.c \
	reporter/gnu/records.c reporter/gnu/records.h \
	reporter/gnu/sum.c \
	reporter/gnu/symbols.c reporter/gnu/symbols.h

EXTRA_DIST += reporter/gnu/README
