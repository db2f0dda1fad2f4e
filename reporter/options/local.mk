reporter_libreporter_a_SOURCES += \
	reporter/options/arguments.c reporter/options/arguments.h \
	reporter/options/option_rules.c \
	reporter/options/option_table.c reporter/options/option_table.h \
	reporter/options/options.c reporter/options/options.h \
	reporter/options/symspec.c reporter/options/symspec.h
