/* A record lies in one mapping, of which a quiet thread touches a few pages:

       guard | signal stack | work stack | struct thread | first arc table  */
#include "runtime/thread/thread_record.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/sys.h"

#include <string.h>
#include <sys/mman.h>

enum {
    /* A multiple of any page size.  */
    GUARD_SIZE = 64 << 10,
    /* The program's own SA_ONSTACK handlers run here too.  */
    SIGNAL_STACK_SIZE = 256 << 10,
    /* The odd half page lets the stack's top share a page with the record.  */
    WORK_STACK_SIZE = 62 << 10,
    RECORD_OFFSET = GUARD_SIZE + SIGNAL_STACK_SIZE + WORK_STACK_SIZE,
    TABLE_OFFSET = RECORD_OFFSET + (sizeof(struct thread) + 63) / 64 * 64,
    BLOCK_SIZE = TABLE_OFFSET + ARCS_TABLE_SIZE(ARCS_FIRST_HOMES),
    SPARES = 16
};

/* Each place changes hands by one exchange, so a record has one owner and no ABA problem.  */
static struct thread *_Atomic spares[SPARES];

static char *block_of(const struct thread *thread)
{
    return (char *)thread - RECORD_OFFSET;
}

static struct thread *map_record(void)
{
    char *block = sys_map(BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_STACK, -1);
    if (!block)
        return NULL;
    SYS(mprotect, block, GUARD_SIZE, PROT_NONE);
    return (struct thread *)(block + RECORD_OFFSET);
}

struct thread *thread_record_new(void)
{
    struct thread *thread = NULL;
    for (size_t i = 0; i < SPARES && !thread; i++)
        if (spares[i])
            thread = atomic_exchange(&spares[i], NULL);
    if (!thread)
        thread = map_record();
    if (thread)
        arcs_init(&thread->arcs, block_of(thread) + TABLE_OFFSET);
    return thread;
}

void thread_record_free(struct thread *thread)
{
    arcs_fini(&thread->arcs);
    hash_table_clear(&thread->calls);
    stack_tree_clear(&thread->tree);
    memset(thread, 0, offsetof(struct thread, calls));
    thread->entered[0] = 0;
    for (size_t i = 0; i < SPARES; i++) {
        struct thread *none = NULL;
        if (atomic_compare_exchange_strong(&spares[i], &none, thread))
            return;
    }
    hash_table_fini(&thread->calls);
    stack_tree_fini(&thread->tree);
    pages_free(block_of(thread), BLOCK_SIZE);
}

stack_t thread_signal_stack(const struct thread *thread)
{
    return (stack_t){.ss_sp = block_of(thread) + GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE};
}

bool thread_is_on_signal_stack(const struct thread *thread)
{
    uintptr_t room =
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)block_of(thread) - GUARD_SIZE;
    return room >= WORK_STACK_SIZE && room < SIGNAL_STACK_SIZE;
}

void *thread_work_stack(struct thread *thread)
{
    return thread;
}
