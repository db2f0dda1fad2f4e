runtime_files += \
	runtime/sample/contention.c runtime/sample/contention.h \
	runtime/sample/deep_stacks.c runtime/sample/deep_stacks.h \
	runtime/sample/event_source.c runtime/sample/event_source.h \
	runtime/sample/futex.c runtime/sample/futex.h \
	runtime/sample/holds.c runtime/sample/holds.h \
	runtime/sample/lock_step.c runtime/sample/lock_step.h \
	runtime/sample/lock_table.c runtime/sample/lock_table.h \
	runtime/sample/perf_event.c runtime/sample/perf_event.h \
	runtime/sample/run_queue.c runtime/sample/run_queue.h \
	runtime/sample/sample_signal.c runtime/sample/sample_signal.h \
	runtime/sample/sampler.c runtime/sample/sampler.h \
	runtime/sample/signal_stack.c runtime/sample/signal_stack.h \
	runtime/sample/stack_tree.c runtime/sample/stack_tree.h \
	runtime/sample/tick_source.c runtime/sample/tick_source.h \
	runtime/sample/timeline.c runtime/sample/timeline.h \
	runtime/sample/timeline_store.c runtime/sample/timeline_store.h \
	runtime/sample/waits.c runtime/sample/waits.h
