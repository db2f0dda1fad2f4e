#include "runtime/base/thread_locals.h"

static THREAD_LOCAL struct thread_locals variables;

intptr_t thread_locals_offset;

struct thread_locals *thread_locals_look_up(void)
{
    return &variables;
}

void thread_locals_init(void)
{
    thread_locals_offset = thread_local_offset(thread_locals_look_up());
}
