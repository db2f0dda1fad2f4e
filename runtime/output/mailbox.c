#include "runtime/output/mailbox.h"

#include <errno.h>
#include <limits.h>
#include <sys/ipc.h>

/* Where the kernel has one system call for all of System V IPC, the separate ones came with 5.1. */
#ifdef SYS_ipc
enum {
    IPC_CALL_SHMAT = 21,
    IPC_CALL_SHMGET = 23,
    IPC_CALL_SHMCTL = 24
};
#define SHMGET(key, size, flags) SYS(ipc, IPC_CALL_SHMGET, key, size, flags)
#define SHMCTL(id, command, status) SYS(ipc, IPC_CALL_SHMCTL, id, command, 0, status)

static long attach(long id)
{
    long address = 0;
    long error = SYS(ipc, IPC_CALL_SHMAT, id, 0, &address);
    return error ? error : address;
}
#else
#define SHMGET(key, size, flags) SYS(shmget, key, size, flags)
#define SHMCTL(id, command, status) SYS(shmctl, id, command, status)

static long attach(long id)
{
    return SYS(shmat, id, NULL, 0);
}
#endif

enum {
    SHARED_FUTEX_WAIT = 0,
    SHARED_FUTEX_WAKE = 1,
    /* Ports that also have an older layout for the status want this flag; the others refuse it.  */
    NEWER_LAYOUT = 0x100,
    GET_STATUS = 2,
    OWNER_DIED = 1 << 30 /* FUTEX_OWNER_DIED */
};

struct mailbox *mailbox_new(long *id)
{
    *id = SHMGET(IPC_PRIVATE, sizeof(struct mailbox), 0600);
    if (*id < 0)
        return NULL;
    long address = attach(*id);
    /* This takes effect when the last user has gone.  */
    SHMCTL(*id, IPC_RMID, NULL);
    return sys_failed(address) ? NULL : (struct mailbox *)address;
}

void mailbox_detach(struct mailbox *mailbox)
{
    SYS(munmap, mailbox, sizeof *mailbox);
}

unsigned long mailbox_count_users(long id)
{
    /* The kernel's struct shmid64_ds, whatever libc's time_t is.  */
    struct {
        uint32_t permissions[7];
        unsigned long unused[2], size;
        uint32_t times[6], pids[2];
        unsigned long users, rest[2];
    } status = {0};
    if (SHMCTL(id, GET_STATUS | NEWER_LAYOUT, &status) != 0)
        SHMCTL(id, GET_STATUS, &status);
    return status.users;
}

void mailbox_watch_keeper(struct mailbox *mailbox)
{
    /* The kernel's struct robust_list_head: no lock on the list, and one that is being taken.  */
    static struct {
        void *first;
        long offset;
        _Atomic int *pending;
    } locks;
    locks.first = &locks;
    locks.pending = &mailbox->keeper;
    mailbox->keeper = (int)SYS(getpid);
    SYS(set_robust_list, &locks, sizeof locks);
}

bool mailbox_keeper_has_ended(const struct mailbox *mailbox)
{
    return mailbox->keeper & OWNER_DIED;
}

bool mailbox_wait(_Atomic int *word, int value, uint64_t ns)
{
    struct sys_time timeout = sys_time_of(ns);
    long result = SYS(futex, word, SHARED_FUTEX_WAIT, value, &timeout);
    return result == 0 || result == -EAGAIN || result == -EINTR;
}

void mailbox_post(_Atomic int *word, int value)
{
    *word = value;
    SYS(futex, word, SHARED_FUTEX_WAKE, INT_MAX);
}
