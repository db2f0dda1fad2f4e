#include "runtime/sample/lock_table.h"

#include "gmonfmt/base/hash_table.h"
#include "gmonfmt/base/number.h"
#include "runtime/base/state.h"
#include "runtime/objects/objects.h"

#include <string.h>

enum {
    /* A hash table with a lock for each bucket must not crowd out the locks that come later.  */
    MOST_FROM_ONE_STACK = 64,
    MOST_ROWS = 1 << 13
};

/* For one lock, or for one stack's locks.  */
struct row {
    uint64_t key;    /* a lock's place, or a stack's hash */
    uint64_t family; /* memory that is used again for another kind of futex is another lock */
    uint32_t number; /* a stack's is the one that its further locks share; 0 until needed */
    uint32_t brought;
};

static const struct row_shape row_shape = {offsetof(struct row, number), sizeof(struct row)};

static struct {
    struct hash_table by_place, by_stack;
    struct row rest;
    struct buffer locks; /* struct companion_lock */
} table;

static struct row *find(struct hash_table *rows, uint64_t key, enum companion_lock_kind kind,
                        bool may_add)
{
    struct row wanted = {.key = key, .family = kind == FUTEX_LOCKED ? FUTEX_MUTEX : kind};
    uint32_t number = hash_table_find(rows, row_shape, &wanted, may_add && rows->count < MOST_ROWS);
    return number ? (struct row *)rows->bytes.data + (number - 1) : NULL;
}

/* Count the lock at PLACE among those that ROW stands for.  */
static uint16_t enter(struct row *row, struct companion_lock lock, place_t place)
{
    if (!row->number) {
        lock.first = lock.last = place;
        size_t size = table.locks.size;
        buffer_append(&table.locks, &lock, sizeof lock);
        if (table.locks.failed) {
            buffer_truncate(&table.locks, size);
            state_lose(LOSS_SAMPLES, 1);
            return 0;
        }
        row->number = (uint32_t)(table.locks.size / sizeof lock);
    }
    struct companion_lock *known = (struct companion_lock *)table.locks.data + (row->number - 1);
    known->first = least(known->first, place);
    known->last = known->last > place ? known->last : place;
    if (lock.kind == FUTEX_MUTEX)
        known->kind = lock.kind;
    return (uint16_t)row->number;
}

uint16_t lock_table_number(struct futex_lock *lock, const struct stack *stack)
{
    place_t place = objects_place(lock->address);
    struct companion_lock single = {.kind = lock->kind, .address = lock->address};
    struct row *row = find(&table.by_place, place, lock->kind, false);
    if (row)
        return enter(row, single, place);

    uint64_t hash = image_hash(stack->pcs, stack->depth * sizeof *stack->pcs);
    struct row *site = find(&table.by_stack, hash, lock->kind, true);
    row = find(&table.by_place, place, lock->kind, !site || site->brought < MOST_FROM_ONE_STACK);
    if (row && site)
        site->brought++;
    if (row)
        return enter(row, single, place);
    if (site)
        return enter(site, (struct companion_lock){.kind = lock->kind}, place);
    lock->field = OWNER_NOT_RECORDED;
    return enter(&table.rest, (struct companion_lock){.kind = FUTEX_UNKNOWN}, 0);
}

void lock_table_write(struct buffer *out)
{
    companion_put_locks(out, (const struct companion_lock *)table.locks.data,
                        table.locks.size / sizeof(struct companion_lock));
}

void lock_table_discard(void)
{
    hash_table_fini(&table.by_place);
    hash_table_fini(&table.by_stack);
    buffer_fini(&table.locks);
    table.rest = (struct row){0};
}

void lock_table_after_fork(void)
{
    memset(&table, 0, sizeof table);
}
