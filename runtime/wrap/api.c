/* The functions that programs and start files call.  All of libc.a's gmon.o is replaced: a name
   left out would bring that member in, and its definitions would override ours.  */
#include "runtime/mcountmt.h"

#include "runtime/base/real_libc.h"
#include "runtime/base/state.h"
#include "runtime/process/copies.h"

#include <errno.h>
#include <unistd.h>

/* Protected, so that a plugin calls its own copy and not libc's.  */
#define GMON_NAME(name) __asm__(name) __attribute__((weak, visibility("protected")))

void gmon_start(unsigned long low, unsigned long high) GMON_NAME("__monstartup");
void gmon_control(int mode) GMON_NAME("moncontrol");
void gmon_cleanup(void) GMON_NAME("_mcleanup");
void gmon_write(void) GMON_NAME("__write_profiling");
void gmon_start_alias(unsigned long low, unsigned long high) GMON_NAME("monstartup")
    __attribute__((alias("__monstartup")));
void gmon_control_alias(int mode) GMON_NAME("__moncontrol") __attribute__((alias("moncontrol")));
void gmon_write_alias(void) GMON_NAME("write_profiling")
    __attribute__((alias("__write_profiling")));

/* The range is ignored: all code is profiled.  */
void gmon_start(unsigned long low, unsigned long high)
{
    (void)low;
    (void)high;
    /* Some start files call this before libc is ready; the constructor will follow.  */
    const struct copy *leader = environ ? copies_start() : NULL;
    if (leader)
        leader->reopen();
}

void gmon_control(int mode)
{
    const struct copy *leader = copies_start();
    if (leader)
        leader->record(mode != 0);
}

void gmon_cleanup(void)
{
    const struct copy *leader = copies_start();
    if (leader)
        leader->cleanup((uintptr_t)__builtin_return_address(0));
}

void gmon_write(void)
{
    mcountmt_dump(NULL);
}

PUBLIC void mcountmt_start(void)
{
    gmon_control(1);
}

PUBLIC void mcountmt_stop(void)
{
    gmon_control(0);
}

PUBLIC void mcountmt_reset(void)
{
    const struct copy *leader = copies_start();
    if (leader)
        leader->reset();
}

PUBLIC int mcountmt_dump(const char *path)
{
    const struct copy *leader = copies_start();
    return libc_result(leader ? leader->dump(path) : -EAGAIN);
}
