reporter_libreporter_a_SOURCES += \
	reporter/util/alloc.c reporter/util/alloc.h \
	reporter/util/arithmetic.h \
	reporter/util/columns.c reporter/util/columns.h \
	reporter/util/cxx_name.c reporter/util/cxx_name.h \
	reporter/util/cxxfilt.c reporter/util/cxxfilt.h \
	reporter/util/demangle.c reporter/util/demangle.h \
	reporter/util/diag.c reporter/util/diag.h \
	reporter/util/draft.c reporter/util/draft.h \
	reporter/util/map.c reporter/util/map.h \
	reporter/util/mapped.c reporter/util/mapped.h \
	reporter/util/shorten.c reporter/util/shorten.h \
	reporter/util/system_header.c reporter/util/system_header.h \
	reporter/util/text.c reporter/util/text.h
