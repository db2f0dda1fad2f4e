reporter_libreporter_a_SOURCES += \
	reporter/input/inputs.c reporter/input/inputs.h \
	reporter/input/listing.c reporter/input/listing.h
