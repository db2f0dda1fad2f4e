#include "runtime/sample/contention.h"

enum {
    /* Any further locks of one look are left without a holder.  */
    MOST_LOCKS = 256
};

static struct contended {
    struct futex_lock lock;
    uint32_t number;
    struct futex_owner owner; /* all zeros once it is blamed */
    uint64_t ns;
    struct stack_tree *waiter;
} locks[MOST_LOCKS];
static size_t count;

void contention_add(struct futex_lock lock, uint32_t number, uint64_t ns, struct stack_tree *waiter)
{
    if (lock.field == OWNER_NOT_RECORDED || !number || !ns)
        return;
    size_t i = 0;
    while (i < count && (locks[i].lock.address != lock.address || locks[i].number != number))
        i++;
    if (i < count)
        locks[i].ns += ns;
    else if (count < MOST_LOCKS)
        locks[count++] =
            (struct contended){.lock = lock, .number = number, .ns = ns, .waiter = waiter};
}

bool contention_find_holders(void)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        struct futex_owner owner = futex_owner_of(locks[i].lock);
        if (owner.is_contended)
            locks[i].owner = owner;
        any |= locks[i].owner.tid != 0;
    }
    return any;
}

bool contention_has_holder(int tid)
{
    for (size_t i = 0; i < count; i++)
        if (locks[i].owner.tid == tid)
            return true;
    return false;
}

void contention_blame(int tid, struct stack_tree *holder, uint32_t node, uintptr_t awaited)
{
    stack_tree_claim(holder);
    for (struct contended *it = locks; it < locks + count; it++) {
        if (it->owner.tid != tid)
            continue;
        it->owner = (struct futex_owner){0};
        if (it->lock.address == awaited)
            continue;
        if (node)
            holds_blame(&holder->holds, node, it->number, it->ns, 1);
        else
            holds_blame_running(&holder->holds, it->lock, it->number, it->ns);
    }
    stack_tree_release(holder);
}

void contention_end(void)
{
    for (struct contended *it = locks; it < locks + count; it++) {
        if (!it->owner.is_contended)
            continue;
        stack_tree_claim(it->waiter);
        holds_blame(&it->waiter->holds, 0, it->number, it->ns, 0);
        stack_tree_release(it->waiter);
    }
    count = 0;
}

void contention_after_fork(void)
{
    count = 0;
}
