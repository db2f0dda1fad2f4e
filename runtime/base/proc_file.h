/* Reading /proc/PID, of any process.  Async-signal-safe; each call uses a descriptor for a moment.
 */
#ifndef RUNTIME_BASE_PROC_FILE_H
#define RUNTIME_BASE_PROC_FILE_H

#include "runtime/base/text.h"

struct proc_stat {
    int parent;
    uint64_t birth; /* in ticks since boot */
};

/* This process's ID as /proc has it, or 0.  In a PID namespace that has no /proc of its own, getpid
   gives that of some other process there.  */
int proc_own_pid(void);

/* Zeros if there is no telling.  */
struct proc_stat proc_stat(int pid);

/* Put into PATH the name of the file NAME of process PID.  */
void proc_path(struct text *path, int pid, const char *name);

/* The file at PATH is a list of items, each ended by SEPARATOR.  Find the first item that starts
   with START and add the rest of it to VALUE; if START is the whole item, add the next one.  */
bool proc_find(const char *path, char separator, const char *start, struct text *value);

#endif
