#include "runtime/count/arcs.h"

#include "gmonfmt/base/number.h"
#include "gmonfmt/base/pages.h"
#include "runtime/base/sys.h"

#include <string.h>
#include <sys/mman.h>

_Static_assert(sizeof(struct arc_slot) == SLOT_SIZE && offsetof(struct arc_slot, from) == SLOT_FROM,
               "hook.h describes struct arc_slot");

enum {
    /* Up to here a table is kept sparse for speed; beyond, dense for size.  */
    SPARSE_HOMES = 1 << 15,
    /* The hash has 32 bits.  Further tables have this size too.  */
    MOST_HOMES = 1 << 25,
    /* A new table costs about as much as this many misses for each slot of the old.  */
    MISSES_PER_HOME = 128,
    /* After a refusal, ask for memory again only once in this many tries.  */
    RETRY_INTERVAL = 4096,
    LONGEST_PROBE = 1024,
    /* Memory is given back in pieces of this many slots, which are whole pages of any size.  */
    DRAINED_SLOTS = (1 << 18) / SLOT_SIZE
};

static size_t slot_count(const struct arc_table *table)
{
    return table->homes + ARCS_SPARE_SLOTS;
}

static struct arc_note *notes_of(struct arc_table *table)
{
    return (struct arc_note *)(table->slots + slot_count(table));
}

void arcs_init(struct arcs *arcs, void *memory)
{
    struct arc_table *table = memory;
    table->homes = ARCS_FIRST_HOMES;
    table->embedded = true;
    *arcs = (struct arcs){.newest = table};
}

/* A short thread fills few slots.  Writing the rest would take them from other CPUs' caches.  */
static void clear_table(struct arc_table *table)
{
    for (size_t i = 0; i < slot_count(table); i++) {
        if (!atomic_load_explicit(&table->slots[i].site, memory_order_relaxed))
            continue;
        memset(&table->slots[i], 0, sizeof table->slots[i]);
        memset(&notes_of(table)[i], 0, sizeof(struct arc_note));
    }
    memset(table, 0, sizeof *table);
}

void arcs_fini(struct arcs *arcs)
{
    for (struct arc_table *table = arcs->newest, *older; table; table = older) {
        older = table->older;
        if (!table->embedded)
            pages_free(table, ARCS_TABLE_SIZE(table->homes));
        else if (table->used)
            clear_table(table);
    }
    *arcs = (struct arcs){.newest = NULL};
}

static bool is_dense(const struct arc_table *table)
{
    return table->homes >= SPARSE_HOMES;
}

/* Put a new table in front of FULL, unless someone else already has.  */
static bool grow(struct arcs *arcs, struct arc_table *full, size_t homes, bool will_fill)
{
    if (arcs->refusals && arcs->refusals++ % RETRY_INTERVAL)
        return false;
    struct arc_table *table = pages_new(ARCS_TABLE_SIZE(homes));
    arcs->refusals = !table;
    if (!table)
        return false;
    /* A hook reads a page before it writes there.  That would cost two faults, the second of which
       interrupts every CPU that the program runs on.  */
    if (will_fill)
        sys_populate(table, sizeof *table + homes * SLOT_SIZE, true);
    table->older = full;
    table->homes = homes;
    /* Releases the header to the acquiring loads of NEWEST.  */
    if (!atomic_compare_exchange_strong(&arcs->newest, &full, table))
        pages_free(table, ARCS_TABLE_SIZE(homes));
    return true;
}

/* Large steps keep down both the memory of the older tables and the arcs that arrive again.  */
static size_t next_size(const struct arc_table *table)
{
    if (!table)
        return ARCS_FIRST_HOMES;
    if (table->homes == SPARSE_HOMES / 2)
        return SPARSE_HOMES;
    return table->homes < MOST_HOMES ? table->homes * 4 : table->homes;
}

static bool is_crowded(const struct arc_table *table)
{
    return table->used >= (is_dense(table) ? table->homes / 5 * 4 : table->homes / 4);
}

static void fill_slot(struct arc_table *table, size_t index, const struct raw_arc *arc)
{
    struct arc_slot *slot = &table->slots[index];
    table->used++;
    slot->from = arc->from;
    slot->function = arc->function;
    if (arc->context)
        notes_of(table)[index].context = arc->context;
    /* A real site marks the slot as filled, so it is stored last.  Pairs with the acquiring loads
       in add_to_table and take_slots.  */
    atomic_store_explicit(&slot->site, arc->site, memory_order_release);
}

/* A slot that is claimed but not yet filled is passed over, not waited for.  That may give an arc
   two slots, whose counts add up like those of two tables.  */
static bool add_to_table(struct arc_table *table, const struct raw_arc *arc, bool may_insert)
{
    uint32_t hash = (uint32_t)arc->from * HASH_FROM + (uint32_t)arc->site * HASH_SITE;
    size_t home = hash / SLOT_SIZE & (table->homes - 1);
    /* The last slot stays free, which ends the hooks' probing.  */
    for (size_t i = home; i < slot_count(table) - 1 && i < home + LONGEST_PROBE; i++) {
        struct arc_slot *slot = &table->slots[i];
        /* Writing first spares a fresh page the fault that a read would add.  */
        uintptr_t site = 0;
        if (!may_insert)
            site = atomic_load_explicit(&slot->site, memory_order_acquire);
        else if (atomic_compare_exchange_strong(&slot->site, &site, SITE_CLAIMED)) {
            fill_slot(table, i, arc);
            site = arc->site;
        }
        if (!site)
            return false;
        if (site == arc->site && slot->from == arc->from && slot->function == arc->function) {
            arch_count_add(&slot->count, arc->count);
            return true;
        }
    }
    return false;
}

bool arcs_add(struct arcs *arcs, const struct raw_arc *arc)
{
    for (;;) {
        struct arc_table *table = arcs->newest;
        if (table && add_to_table(table, arc, !is_crowded(table)))
            return true;
        if (!grow(arcs, table, next_size(table), true))
            return table && add_to_table(table, arc, true);
    }
}

intptr_t arcs_patience(const struct arc_table *table)
{
    return (intptr_t)least(table->homes, INTPTR_MAX / MISSES_PER_HOME) * MISSES_PER_HOME;
}

void arcs_relieve(struct arcs *arcs)
{
    struct arc_table *table = arcs->newest;
    if (table && !is_dense(table))
        grow(arcs, table, table->homes * 2, true);
    else if (table && table->used > table->homes / 2)
        grow(arcs, table, next_size(table), true);
}

void arcs_restart(struct arcs *arcs)
{
    struct arc_table *last = arcs->newest;
    *arcs = (struct arcs){.newest = NULL};
    /* A child seldom meets many of its parent's arcs, and often just calls exec.  */
    if (last && !grow(arcs, NULL, last->homes, !is_dense(last))) {
        arcs->newest = last;
        arcs_take(arcs, NULL, NULL);
    }
}

/* Take the slots from FIRST up to END.  Notes are touched only where need be: they are a third of
   a table's size.  */
static void take_slots(struct arc_table *table, size_t first, size_t end, arc_receiver *receive,
                       void *data)
{
    for (size_t i = first; i < end; i++) {
        const struct arc_slot *slot = &table->slots[i];
        uintptr_t site = atomic_load_explicit(&slot->site, memory_order_acquire);
        if (site <= SITE_CLAIMED)
            continue;
        struct arc_note *note = &notes_of(table)[i];
        struct raw_arc arc = {slot->from, site, slot->function, slot->function ? note->context : 0,
                              arch_count_read(&slot->count)};
        /* An exchange, so that a fresh page is written before it is read.  */
        if (table->has_taken)
            arc.count -= atomic_exchange_explicit(&note->taken, arc.count, memory_order_relaxed);
        if (arc.count && receive)
            receive(data, &arc);
    }
}

static void take_table(struct arc_table *table, arc_receiver *receive, void *data)
{
    table->has_taken = true;
    take_slots(table, 0, slot_count(table), receive, data);
}

/* The memory stays mapped, as a hook may be looking at it.  Every slot is then free, so the next
   hook takes the slow path, which turns its thread to the newest table.  */
static void drain_table(struct arc_table *table, arc_receiver *receive, void *data)
{
    const size_t header_slots = sizeof *table / SLOT_SIZE;
    for (size_t first = 0, end; first < slot_count(table); first = end) {
        end = (size_t)least(first ? first + DRAINED_SLOTS : DRAINED_SLOTS - header_slots,
                            slot_count(table));
        take_slots(table, first, end, receive, data);
        /* The first piece shares a page with the header, and the last with the notes.  */
        size_t size = (end - first) * SLOT_SIZE;
        if (end - first < DRAINED_SLOTS || SYS(madvise, &table->slots[first], size, MADV_DONTNEED))
            for (size_t i = first; i < end; i++)
                atomic_store_explicit(&table->slots[i].site, 0, memory_order_relaxed);
    }
    table->drained = true;
}

/* Take NEWEST and the tables before it, oldest first.  */
static void take_tables(struct arc_table *newest, bool may_drain, arc_receiver *receive, void *data)
{
    for (struct arc_table *done = NULL; done != newest;) {
        struct arc_table *table = newest;
        while (table->older != done)
            table = table->older;
        if (table->used && !table->drained)
            (may_drain && is_dense(table) ? drain_table : take_table)(table, receive, data);
        done = table;
    }
}

void arcs_take(struct arcs *arcs, arc_receiver *receive, void *data)
{
    take_tables(arcs->newest, false, receive, data);
}

void arcs_drain(struct arcs *arcs, arc_receiver *receive, void *data)
{
    struct arc_table *newest = arcs->newest;
    /* Recording may start again, and then needs a table as large as the last.  */
    bool replaced =
        newest && newest->used && is_dense(newest) && grow(arcs, newest, newest->homes, false);
    take_tables(newest, replaced, receive, data);
}
