reporter_libreporter_a_SOURCES += \
	reporter/analysis/balance.c reporter/analysis/balance.h \
	reporter/analysis/blame.c reporter/analysis/blame.h \
	reporter/analysis/changes.c reporter/analysis/changes.h \
	reporter/analysis/idle_slices.c reporter/analysis/idle_slices.h \
	reporter/analysis/idle_time.c reporter/analysis/idle_time.h \
	reporter/analysis/line_costs.c reporter/analysis/line_costs.h \
	reporter/analysis/locks.c reporter/analysis/locks.h \
	reporter/analysis/loss_times.c reporter/analysis/loss_times.h \
	reporter/analysis/phases.c reporter/analysis/phases.h \
	reporter/analysis/programs.c reporter/analysis/programs.h \
	reporter/analysis/roles.c reporter/analysis/roles.h \
	reporter/analysis/scaling.c reporter/analysis/scaling.h \
	reporter/analysis/scaling_words.c \
	reporter/analysis/sequence.c reporter/analysis/sequence.h \
	reporter/analysis/slices.c reporter/analysis/slices.h \
	reporter/analysis/tally.c reporter/analysis/tally.h \
	reporter/analysis/tally_graph.c reporter/analysis/tally_graph.h \
	reporter/analysis/tally_sum.c reporter/analysis/tally_sum.h \
	reporter/analysis/traces.c reporter/analysis/traces.h \
	reporter/analysis/tree.c reporter/analysis/tree.h \
	reporter/analysis/visit.c reporter/analysis/visit.h \
	reporter/analysis/wait_kinds.c reporter/analysis/wait_kinds.h

EXTRA_DIST += reporter/analysis/README
