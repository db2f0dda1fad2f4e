/* The one store of a process's timeline entries, and its thinning.  It holds lists, each newest
   entry first.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_SAMPLE_TIMELINE_STORE_H
#define RUNTIME_SAMPLE_TIMELINE_STORE_H

#include "gmonfmt/companion/timeline.h"

/* The number of a list's newest slot, which thinning never changes; 0 if it is empty.  */
typedef uint32_t timeline_list;

/* Make INTO stand for OTHER too.  Its node is one of the two, by chance, in proportion to their
   time: so each node keeps its time on average, and the sum is kept exactly.  */
void timeline_store_absorb(struct companion_entry *into, const struct companion_entry *other);

/* As for a tree of stacks: the sample handler only tries.  Claim the store after the tree.  */
bool timeline_store_try_claim(void);
void timeline_store_claim(void);
void timeline_store_release(void);

/* These two need the claim.  The first also does a little thinning, and is false if there is no
   room.  The second needs no room.  */
bool timeline_store_push(timeline_list *list, const struct companion_entry *entry);
void timeline_store_add_to_newest(timeline_list list, const struct companion_entry *entry);

/* The rest take the claim themselves, unless the list is empty, and so may wait.  */

void timeline_store_write(timeline_list list, struct timeline_writer *writer);

/* Thin COUNT LISTS until they have MOST entries in all.  MOST is at least COUNT.  */
void timeline_store_shrink(const timeline_list *lists, size_t count, size_t most);

/* Move FROM's entries to their places in INTO.  Node N becomes NUMBERS[N], or is dropped for 0. */
void timeline_store_merge(timeline_list *into, timeline_list from, const uint32_t *numbers);

void timeline_store_free(timeline_list list);

/* Tell in a process's TIMELINE how far the store has been thinned.  */
void timeline_store_describe(struct companion_timeline *timeline);

/* Go back to the finest grid, now that all lists have been freed.  */
void timeline_store_reset(void);

/* Context: the child of a fork, which abandons all lists.  */
void timeline_store_after_fork(void);

#endif
