/* The front: a small direct-mapped table that the -pg hooks try first.  A call's return address
   alone picks its slot, and there is no probing, which makes it the shortest way to count.  Arcs
   that find their slot taken, such as the further targets of an indirect call, are counted in the
   arc tables.

   Arcs move in by sampling: now and then a hook that missed the front offers its arc, so the
   hottest tend to come first.  A slot never changes hands.  If the wrong arcs hold the slots, a new
   table takes over, and an arc's count is the sum over all of them.  */
#ifndef RUNTIME_COUNT_FRONT_H
#define RUNTIME_COUNT_FRONT_H

#include "runtime/count/arcs.h"

enum {
    FRONT_MOST_TABLES = 8,
    /* The misses between two offers.  */
    FRONT_SHORTEST_INTERVAL = 31,
    FRONT_LONGEST_INTERVAL = 4095
};

/* One thread's.  All zeros is empty.  */
struct front {
    char *_Atomic mappings[FRONT_MOST_TABLES]; /* each holds a table; the oldest is first */
    unsigned interval;
    uint64_t conflicts; /* about how many misses were due to another call site's arc */
};

/* Where a thread has no table, its hooks look here, and match nothing.  */
extern char front_nothing[FRONT_SIZE + SLOT_SIZE] __attribute__((visibility("hidden")));
#define FRONT_NONE (front_nothing + FRONT_SIZE)

/* What follows is for the thread itself and its signal handlers.  */

/* The last slot of the newest table, for struct hook_view; or FRONT_NONE.  */
const char *front_for_view(const struct front *front);

/* Count a call if its arc has a slot.  */
bool front_count(struct front *front, uintptr_t from, uintptr_t site);

/* Give an arc its slot if that is free, in a new table if one is due.  Returns the number of misses
   after which to offer another.  */
intptr_t front_offer(struct front *front, uintptr_t from, uintptr_t site);

/* Works like arcs_take.  */
void front_take(struct front *front, arc_receiver *receive, void *data);

/* Free the tables.  Nothing may use them any longer.  */
void front_fini(struct front *front);

#endif
