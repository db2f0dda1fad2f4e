runtime_files += \
	runtime/output/ended_threads.c runtime/output/ended_threads.h \
	runtime/output/exec_profile.c runtime/output/exec_profile.h \
	runtime/output/files.c runtime/output/files.h \
	runtime/output/output.c runtime/output/output.h \
	runtime/output/paths.c runtime/output/paths.h \
	runtime/output/results.c runtime/output/results.h
