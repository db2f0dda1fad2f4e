reporter_libreporter_a_SOURCES += \
	reporter/model/near_names.c reporter/model/near_names.h \
	reporter/model/profile.c reporter/model/profile.h \
	reporter/model/record.c reporter/model/record.h \
	reporter/model/timeline.c reporter/model/timeline.h
