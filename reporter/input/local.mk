reporter_libreporter_a_SOURCES += \
	reporter/input/input.c reporter/input/input.h \
	reporter/input/listing.c reporter/input/listing.h \
	reporter/input/perf_map.c reporter/input/perf_map.h \
	reporter/input/search.c reporter/input/search.h
