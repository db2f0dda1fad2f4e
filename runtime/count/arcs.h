/* The tables that the hooks count in.  A full table is never moved or emptied: a larger one starts
   afresh beside it, and an arc's count is the sum over all of them.  So an increment that a signal
   has delayed still lands somewhere that counts.  */
#ifndef RUNTIME_COUNT_ARCS_H
#define RUNTIME_COUNT_ARCS_H

#include "runtime/count/hook.h"

/* An arc in run-time addresses; see struct companion_arc.  FUNCTION and CONTEXT are zero with -pg.
 */
struct raw_arc {
    uintptr_t from;
    uintptr_t site;
    uintptr_t function;
    uintptr_t context;
    uint64_t count;
};

typedef void arc_receiver(void *data, const struct raw_arc *arc);

/* What the fast path never reads is kept apart from its slots.  */
struct arc_note {
    _Atomic uint64_t taken; /* of the count, by arcs_take */
    uintptr_t context;
};

struct arc_table {
    struct arc_table *older;
    size_t homes; /* a power of two; ARCS_SPARE_SLOTS follow them */
    _Atomic size_t used;
    bool embedded;
    bool has_taken; /* some of the notes' TAKEN may be set */
    bool drained;   /* its memory went back to the kernel, and it no longer counts */
    _Alignas(64) struct arc_slot slots[]; /* and then as many notes */
};

enum {
    ARCS_FIRST_HOMES = 256,
    ARCS_SPARE_SLOTS = 32,
    /* The site of a slot that is being filled.  */
    SITE_CLAIMED = 1
};

#define ARCS_TABLE_SIZE(homes)                                                                     \
    (sizeof(struct arc_table) +                                                                    \
     ((homes) + ARCS_SPARE_SLOTS) * (sizeof(struct arc_slot) + sizeof(struct arc_note)))

/* All zeros is a valid, empty set of tables.  */
struct arcs {
    struct arc_table *_Atomic newest;
    _Atomic unsigned refusals; /* attempts to grow since memory was first refused */
};

/* Start with a table in MEMORY: ARCS_TABLE_SIZE(ARCS_FIRST_HOMES) zeroed bytes of the caller's.  */
void arcs_init(struct arcs *arcs, void *memory);

/* Free the tables, and leave the caller's memory zeroed.  Nothing may use them any longer.  */
void arcs_fini(struct arcs *arcs);

/* Count ARC; false if memory ran out.  Context: any number of threads and signal handlers at once;
   touches neither TLS nor relocated data.  */
bool arcs_add(struct arcs *arcs, const struct raw_arc *arc);

/* After how many probes past a home slot a larger table than TABLE would pay.  */
intptr_t arcs_patience(const struct arc_table *table);

/* Hot arcs keep missing their home slots.  If that helps, start a larger table: they will be first
   in it.  Context: as arcs_add.  */
void arcs_relieve(struct arcs *arcs);

/* Forget all counts, without freeing what an interrupted hook may yet touch.  The new table is as
   large as the last.  Context: the only thread.  */
void arcs_restart(struct arcs *arcs);

/* Hand RECEIVE the calls counted since the last time, oldest table first; NULL discards them.
   Context: one caller at a time, while others count.  */
void arcs_take(struct arcs *arcs, arc_receiver *receive, void *data);

/* The same, but give back the memory of large tables as they are read.  A call that is being
   counted meanwhile may be lost, so this is for a thread or a recording that has ended.  */
void arcs_drain(struct arcs *arcs, arc_receiver *receive, void *data);

#endif
