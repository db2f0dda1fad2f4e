#include "runtime/output/child_profiles.h"

#include "runtime/base/state.h"
#include "runtime/output/files.h"
#include "runtime/output/paths.h"

#include <limits.h>
#include <sys/mman.h>

enum {
    MOST_CHILDREN = (16 << 10) - 1
};

/* In memory that all the descendants share.  */
struct list {
    _Atomic unsigned count;
    _Atomic int pids[MOST_CHILDREN];
};

static struct list *_Atomic list;

void child_profiles_before_fork(void)
{
    if (list || state.forked || !paths_follow_directory())
        return;
    struct list *none = NULL;
    struct list *made = sys_map(sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED, -1);
    if (made && !atomic_compare_exchange_strong(&list, &none, made))
        SYS(munmap, made, sizeof *made);
}

void child_profiles_add(void)
{
    unsigned index = list ? list->count++ : MOST_CHILDREN;
    if (index < MOST_CHILDREN)
        list->pids[index] = state.pid;
}

void child_profiles_gather(void)
{
    for (unsigned i = 0; list && i < list->count && i < MOST_CHILDREN; i++) {
        struct process_name child = {list->pids[i], true};
        struct text from = TEXT_OF_SIZE(PATH_MAX);
        struct text to = TEXT_OF_SIZE(PATH_MAX);
        paths_in_start_directory(&from, child);
        paths_name(&to, child);
        if (child.pid > 0 && !from.overflowed)
            files_move_pair(from.string, to.string);
    }
}
