/* The wrapper of mlockall.  What a program may lock is limited, and all of that is the program's,
   so the runtime's memory stays unlocked.  */
#include "runtime/base/lock.h"
#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/thread/thread_list.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/* The bounds of this copy's zeroed variables; see runtime.ld.  */
extern __attribute__((visibility("hidden"))) char runtime_bss_start[], runtime_bss_end[];

static void drop_spares(void *unused)
{
    (void)unused;
    thread_record_drop_spares();
}

static void unlock_threads(void *unused)
{
    (void)unused;
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next)
        thread_record_unlock(thread);
}

/* The first and last page may hold something of the program's too.  */
static void unlock_between(const char *first, const char *last)
{
    uintptr_t page = getauxval(AT_PAGESZ);
    uintptr_t start = ((uintptr_t)first + page - 1) & -page;
    uintptr_t end = (uintptr_t)last & -page;
    if (start < end)
        SYS(munlock, start, end - start);
}

PUBLIC int mlockall(int flags)
{
    if (!state_in_charge())
        return real_libc()->mlockall(flags);
    /* The kernel refuses MCL_CURRENT if all mappings together are over the limit.  */
    lock_run(LOCK_WAIT, drop_spares, NULL);
    int result = real_libc()->mlockall(flags);
    if (result == 0) {
        if (flags & MCL_FUTURE)
            sys_keep_maps_unlocked();
        unlock_between(runtime_text_start, runtime_text_end);
        unlock_between(runtime_bss_start, runtime_bss_end);
        lock_run(LOCK_WAIT, unlock_threads, NULL);
    }
    return result;
}
