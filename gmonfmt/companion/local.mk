gmonfmt_freestanding += \
	gmonfmt/companion/calls.c gmonfmt/companion/calls.h \
	gmonfmt/companion/companion.h \
	gmonfmt/companion/companion_read.c gmonfmt/companion/companion_read.h \
	gmonfmt/companion/companion_wire.c gmonfmt/companion/companion_wire.h \
	gmonfmt/companion/companion_write.c \
	gmonfmt/companion/digest.c gmonfmt/companion/digest.h \
	gmonfmt/companion/exits.c gmonfmt/companion/exits.h \
	gmonfmt/companion/fragments_learn.c gmonfmt/companion/fragments_learn.h \
	gmonfmt/companion/locks.h \
	gmonfmt/companion/loss.c gmonfmt/companion/loss.h \
	gmonfmt/companion/sampling.h \
	gmonfmt/companion/spool.h \
	gmonfmt/companion/tail_calls.c gmonfmt/companion/tail_calls.h \
	gmonfmt/companion/tail_flow.c gmonfmt/companion/tail_flow.h \
	gmonfmt/companion/tail_graph.c gmonfmt/companion/tail_graph.h \
	gmonfmt/companion/timeline.c gmonfmt/companion/timeline.h \
	gmonfmt/companion/weigh.c gmonfmt/companion/weigh.h

EXTRA_DIST += gmonfmt/companion/README
