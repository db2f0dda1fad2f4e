#include "runtime/base/sys.h"

#include "gmonfmt/base/pages.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

enum {
    PRIVATE_FUTEX_WAIT = 128,
    PRIVATE_FUTEX_WAKE = 129
};

#ifndef ARCH_HAS_PROGRAM_SYSCALL
/* See runtime.ld.  */
__attribute__((weak, section(".program_text"))) long program_syscall(long number, long a, long b,
                                                                     long c, long d, long e, long f)
{
    return arch_syscall(number, a, b, c, d, e, f);
}
#endif

struct sys_time sys_time_of(uint64_t ns)
{
    return (struct sys_time){(long)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

uint64_t sys_clock_ns(int clock)
{
    struct sys_time now = {0};
    SYS(clock_gettime, clock, &now);
    return (uint64_t)now.seconds * NS_PER_SECOND + (uint64_t)now.ns;
}

static void *map(size_t size, int protection, int flags, int fd)
{
    if (fd < 0)
        flags |= MAP_ANONYMOUS;
#ifdef SYS_mmap2
    long result = SYS(mmap2, NULL, size, protection, flags, fd, 0);
#else
    long result = SYS(mmap, NULL, size, protection, flags, fd, 0);
#endif
    return sys_failed(result) ? NULL : (void *)result;
}

static atomic_bool keep_unlocked;
/* A locked page, to give up once the program has locked all that it may.  */
static void *_Atomic reserve;

void sys_keep_maps_unlocked(void)
{
    if (!atomic_exchange(&keep_unlocked, true))
        reserve = map(1, PROT_NONE, MAP_PRIVATE, -1);
}

void *sys_map(size_t size, int protection, int flags, int fd)
{
    if (!keep_unlocked || !(flags & MAP_PRIVATE)) {
        void *whole = map(size, protection, flags, fd);
        if (whole && keep_unlocked && fd < 0)
            SYS(munlock, whole, size);
        return whole;
    }
    /* A new mapping is locked and counts against the limit.  An unlocked one grows for free.  */
    void *page = map(1, protection, flags, fd);
    void *reserved = page ? NULL : atomic_exchange(&reserve, NULL);
    if (reserved) {
        pages_free(reserved, 1);
        page = map(1, protection, flags, fd);
    }
    if (!page)
        return NULL;
    SYS(munlock, page, 1);
    void *pages = pages_resize(page, 1, size);
    if (!pages)
        pages_free(page, 1);
    return pages;
}

void *pages_new(size_t size)
{
    return sys_map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1);
}

void *pages_resize(void *pages, size_t old_size, size_t new_size)
{
    long result = SYS(mremap, pages, old_size, new_size, MREMAP_MAYMOVE);
    return sys_failed(result) ? NULL : (void *)result;
}

void pages_free(void *pages, size_t size)
{
    SYS(munmap, pages, size);
}

bool sys_read_task_file(int tid, const char *name, char *text, size_t size)
{
    struct text path = TEXT_OF_SIZE(64);
    text_add(&path, "/proc/self/task/");
    text_add_number(&path, (uint64_t)tid);
    text_add(&path, "/");
    text_add(&path, name);
    long fd = SYS(openat, AT_FDCWD, path.string, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    long length = SYS(read, fd, text, size - 1);
    SYS(close, fd);
    if (length <= 0)
        return false;
    text[length] = '\0';
    return true;
}

struct sys_status sys_status(int fd, const char *path)
{
    const int flags = AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH;
#ifdef SYS_fstatat64
    /* The struct stat64 of a 32-bit kernel, whatever libc's time_t is.  */
    struct {
        uint64_t st_dev;
        uint32_t before_mode[2], st_mode, st_nlink, before_size[5];
        uint64_t size;
        uint32_t block_size;
        uint64_t blocks;
        struct {
            uint32_t tv_sec, tv_nsec;
        } st_atim, st_mtim, st_ctim;
        uint64_t st_ino;
    } status = {0};
    SYS(fstatat64, fd, path, &status, flags);
#else
    struct stat status = {0};
    SYS(newfstatat, fd, path, &status, flags);
#endif
    return (struct sys_status){status.st_mode, (unsigned)status.st_nlink, status.st_ino,
                               status.st_dev, status.st_mtim.tv_sec};
}

long sys_rename(const char *from, const char *to)
{
    /* renameat2 came with Linux 3.15.  Ports that are younger have nothing else.  */
#ifdef SYS_renameat
    return SYS(renameat, AT_FDCWD, from, AT_FDCWD, to);
#else
    return SYS(renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
#endif
}

bool sys_is_only_thread(void)
{
    /* A directory has two links, and one for each that it holds.  */
    unsigned links = sys_status(AT_FDCWD, "/proc/self/task").links;
    if (links)
        return links == 3;
    /* This does nothing, or fails if there are other threads.  A seccomp filter may kill for it. */
    return SYS(prctl, PR_GET_SECCOMP) <= 0 && SYS(unshare, CLONE_THREAD) == 0;
}

bool sys_has_close_range(void)
{
    return SYS(close_range, ~0U, ~0U, 0) == 0;
}

/* Fails before Linux 5.9.  */
static bool take_empty_table(void)
{
    const unsigned unshare_first = 2;
    return SYS(close_range, 0, ~0U, unshare_first) == 0;
}

bool sys_unshare_descriptors(void)
{
    return take_empty_table() || SYS(unshare, CLONE_FILES) == 0;
}

/* A number above all of the calling thread's descriptors.  */
static uint64_t descriptor_table_size(void)
{
    char text[512];
    const char *at = sys_read_task_file((int)SYS(gettid), "status", text, sizeof text) ? text : "";
    at = text_after(at, "\nFDSize:\t");
    uint64_t size = 0;
    return text_parse_number(&at, 10, &size) ? size : sys_limit(RLIMIT_NOFILE);
}

bool sys_leave_descriptors(void)
{
    if (take_empty_table())
        return true;
    if (SYS(unshare, CLONE_FILES) != 0)
        return false;
    /* The copy may be full, and reading its size takes a descriptor.  */
    SYS(close, 0);
    for (uint64_t fd = descriptor_table_size(); fd-- > 1;)
        SYS(close, fd);
    return true;
}

uint64_t sys_limit(int resource)
{
    uint64_t soft_and_hard[2] = {UINT64_MAX, UINT64_MAX};
    SYS(prlimit64, 0, resource, NULL, soft_and_hard);
    return soft_and_hard[0];
}

bool sys_wait(_Atomic int *word, int value, uint64_t ns)
{
    struct sys_time timeout = sys_time_of(ns);
    return SYS(futex, word, PRIVATE_FUTEX_WAIT, value, &timeout) != -ETIMEDOUT;
}

void sys_wake(_Atomic int *word)
{
    SYS(futex, word, PRIVATE_FUTEX_WAKE, INT_MAX);
}

uint64_t sys_set_signal_mask(uint64_t mask)
{
    uint64_t old = 0;
    SYS(rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask);
    return old;
}

struct arch_sigaction sys_get_action(int signal)
{
    struct arch_sigaction action = {0};
    SYS(rt_sigaction, signal, NULL, &action, sizeof action.mask);
    return action;
}

bool sys_set_action(int signal, const struct arch_sigaction *action)
{
    return SYS(rt_sigaction, signal, action, NULL, sizeof action->mask) == 0;
}

bool sys_set_handler(int signal, uintptr_t handler)
{
    struct arch_sigaction action = {
        .handler = handler, .flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART, .mask = UINT64_MAX};
    arch_set_restorer(&action);
    return sys_set_action(signal, &action);
}
