runtime_files += \
	runtime/output/child_profiles.c runtime/output/child_profiles.h \
	runtime/output/ended_threads.c runtime/output/ended_threads.h \
	runtime/output/exec_profile.c runtime/output/exec_profile.h \
	runtime/output/executable.c runtime/output/executable.h \
	runtime/output/file_job.c runtime/output/file_job.h \
	runtime/output/files.c runtime/output/files.h \
	runtime/output/handover.c runtime/output/handover.h \
	runtime/output/keeper.c runtime/output/keeper.h \
	runtime/output/keeper_process.c runtime/output/keeper_process.h \
	runtime/output/mailbox.c runtime/output/mailbox.h \
	runtime/output/output.c runtime/output/output.h \
	runtime/output/paths.c runtime/output/paths.h \
	runtime/output/results.c runtime/output/results.h
