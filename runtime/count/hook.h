/* What the assembly hooks and the C code agree on.  Other folders go through counter.h.  */
#ifndef RUNTIME_COUNT_HOOK_H
#define RUNTIME_COUNT_HOOK_H

#include "arch.h"

#define HOOK_WORD __SIZEOF_POINTER__

/* An arc's home slot lies (from * HASH_FROM + site * HASH_SITE) & mask bytes into its table, in
   32-bit arithmetic.  The port chooses multipliers that are cheap for it to load.

   Its slot in the front (front.h) lies FRONT_HASH(key) slots before the last, modulo their number,
   and holds the key in place of FROM.  The key is from * FRONT_MULTIPLIER, in a whole word.  The
   port chooses both.  The multiplier is odd, so a key stands for every bit of one address.  */
#define FRONT_SIZE 0x10000

/* struct arc_slot, and the first three members of struct front_slot */
#define SLOT_COUNT 0
#define SLOT_FROM 8
#define SLOT_SITE (8 + HOOK_WORD)
#define SLOT_FUNCTION (8 + 2 * HOOK_WORD)
#define SLOT_SIZE 32

/* struct hook_view */
#define VIEW_FRONT 0
#define VIEW_FRONT_PATIENCE HOOK_WORD
#define VIEW_MASK (2 * HOOK_WORD)
#define VIEW_SLOTS (3 * HOOK_WORD)
#define VIEW_PATIENCE (4 * HOOK_WORD)
#define VIEW_DEPTH (5 * HOOK_WORD)
#define VIEW_ENTERED (6 * HOOK_WORD)

/* How many -finstrument-functions entries a thread remembers; a power of two.  */
#define ENTERED_SIZE 512

/* Indexes of hook_forward and hook_entries.  A port uses HOOK_FENTRY for its second -pg hook.  */
#define HOOK_MCOUNT 0
#define HOOK_FENTRY 1
#define HOOK_ENTER 2
#define HOOK_EXIT 3
#define HOOK_KINDS 4

#ifndef __ASSEMBLER__

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* SITE is where the hook returns to; zero marks a free slot.  FUNCTION is zero with -pg.  */
struct arc_slot {
    _Alignas(SLOT_SIZE) uint64_t count;
    uintptr_t from;
    _Atomic uintptr_t site;
    uintptr_t function;
};

/* Where a thread's hooks find its newest tables.  A hook reads MASK before SLOTS, and a table is
   only ever replaced by one at least as large, so a signal between the two reads does no harm.  */
struct hook_view {
    const char *front;       /* the front's last slot */
    intptr_t front_patience; /* misses of the front, counted down; below zero, call hook_count */
    uintptr_t mask;
    struct arc_slot *slots;
    intptr_t patience;  /* probes past a home slot, counted down; below zero, call hook_count */
    uintptr_t depth;    /* -finstrument-functions entries less exits */
    uintptr_t *entered; /* the site of each, by depth modulo ENTERED_SIZE */
    struct counter *counter;
};

/* The offset of each thread's view from its thread pointer; see base/thread_locals.h.  */
extern intptr_t hook_view_offset;

/* While calls are counted in threads' own tables, hook_view_offset.  Otherwise zero, and a hook
   leaves TLS alone, for there may be none yet: it jumps to its entry in hook_forward if that is
   set, returns if hook_idle is, and else calls hook_count_early.  */
extern _Atomic intptr_t hook_gate;
extern _Atomic bool hook_idle;
extern void (*hook_forward[HOOK_KINDS])(void);

/* This copy's own hooks.  */
extern void (*const hook_entries[HOOK_KINDS])(void);

/* The slow paths.  They use general registers only, and about 500 bytes of stack.  */
void hook_count(uintptr_t from, uintptr_t site, uintptr_t function);
void hook_count_early(uintptr_t from, uintptr_t site, uintptr_t function);

#pragma GCC visibility pop

#endif
#endif
