/* System calls that bypass libc: they leave errno and the vector registers alone, are no
   cancellation points, need no relocation or TLS, and cannot be interposed.  */
#ifndef RUNTIME_BASE_SYS_H
#define RUNTIME_BASE_SYS_H

#include "arch.h"
#include "runtime/base/filters.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

/* SYS(name, up to six arguments) gives the kernel's result: -errno on failure.  A call that the
   program's seccomp filter forbids is not made, and gives -ENOSYS.  */
#define SYS(name, ...)                                                                             \
    SYS_PADDED(filters_call, SYS_##name, __VA_ARGS__ __VA_OPT__(, ) 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(function, number, a, b, c, d, e, f, ...)                                        \
    function(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* The same for a call that the program asked for.  It is made whatever the filter says, and from
   outside the runtime's code, so its time is the program's.  */
#define PROGRAM_SYS(name, ...)                                                                     \
    SYS_PADDED(program_syscall, SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
long program_syscall(long number, long a, long b, long c, long d, long e,
                     long f) __asm__("__mcountmt_syscall") __attribute__((visibility("protected")));

static inline bool sys_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

/* The kernel's struct timespec, whatever libc's time_t is.  */
struct sys_time {
    long seconds;
    long ns;
};

struct sys_time sys_time_of(uint64_t ns);

/* Zero if CLOCK cannot be read.  */
uint64_t sys_clock_ns(int clock);

/* The CPU clock of any thread of this process.  */
static inline int sys_thread_clock(int tid)
{
    return (int)(~(unsigned)tid << 3 | 6);
}

/* Zeroed memory if FD is -1.  NULL on failure.  */
void *sys_map(size_t size, int protection, int flags, int fd);

/* The program has called mlockall(MCL_FUTURE).  Keep sys_map's private mappings unlocked.  */
void sys_keep_maps_unlocked(void);

/* Fault in the pages from START, which is aligned, all at once.  Does nothing before Linux 5.14. */
static inline void sys_populate(void *start, size_t size, bool for_writing)
{
    const int populate_read = 22, populate_write = 23;
    SYS(madvise, start, size, for_writing ? populate_write : populate_read);
}

/* Read the start of a file of /proc/self/task/TID into TEXT, as a string.  */
bool sys_read_task_file(int tid, const char *name, char *text, size_t size);

struct sys_status {
    unsigned mode;
    unsigned links;
    uint64_t inode;
    uint64_t device;
    int64_t modified_seconds;
};

/* Of PATH itself and not of what it links to, or of FD if PATH is empty.  Zeros on failure.  */
struct sys_status sys_status(int fd, const char *path);

/* False too if there is no telling.  */
bool sys_is_only_thread(void);

/* From Linux 5.9.  */
bool sys_has_close_range(void);

/* Returns 0 or -errno.  */
long sys_rename(const char *from, const char *to);

/* Give the calling thread a descriptor table of its own: an empty one, or before Linux 5.9 a copy
   of the program's.  False if a seccomp filter refuses.  */
bool sys_unshare_descriptors(void);

/* The same for a thread that lasts, and so must keep none of the program's files open.  */
bool sys_leave_descriptors(void);

/* The soft limit on RESOURCE; UINT64_MAX if there is none.  */
uint64_t sys_limit(int resource);

/* Sleep while WORD holds VALUE, for at most NS.  False if the time ran out.  */
bool sys_wait(_Atomic int *word, int value, uint64_t ns);
void sys_wake(_Atomic int *word);

/* A set of signals, as the kernel has it on a little-endian machine.  */
static inline uint64_t sys_signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

/* The kernel's part of a sigset_t, where libc would refuse to touch its private signals.  */
static inline uint64_t sys_mask_of(const sigset_t *set)
{
    uint64_t mask = 0;
    __builtin_memcpy(&mask, set, sizeof mask);
    return mask;
}

static inline void sys_put_mask(sigset_t *set, uint64_t mask)
{
    __builtin_memcpy(set, &mask, sizeof mask);
}

/* Set this thread's signal mask, libc's private signals included, and return the old one.  */
uint64_t sys_set_signal_mask(uint64_t mask);

static inline uint64_t sys_block_signals(void)
{
    return sys_set_signal_mask(UINT64_MAX);
}

/* All zeros, which is the default action, for a signal that does not exist.  */
struct arch_sigaction sys_get_action(int signal);
bool sys_set_action(int signal, const struct arch_sigaction *action);

/* Run HANDLER(signal, info, context) on the signal stack with every signal blocked.  */
bool sys_set_handler(int signal, uintptr_t handler);

#pragma GCC visibility pop

#endif
