runtime_files += \
	runtime/output/earlier.c runtime/output/earlier.h \
	runtime/output/files.c runtime/output/files.h \
	runtime/output/output.c runtime/output/output.h \
	runtime/output/results.c runtime/output/results.h
