#include "runtime/output/mailbox.h"

#include <errno.h>
#include <limits.h>
#include <sys/ipc.h>

/* i386 has had these only since Linux 5.1.  */
#ifndef SYS_shmget
#define SYS_shmget 395
#define SYS_shmctl 396
#define SYS_shmat 397
#endif

enum {
    SHARED_FUTEX_WAIT = 0,
    SHARED_FUTEX_WAKE = 1,
    /* Ports that also have an older layout for the status want this flag; the others refuse it.  */
    NEWER_LAYOUT = 0x100,
    GET_STATUS = 2
};

struct mailbox *mailbox_new(long *id)
{
    *id = SYS(shmget, IPC_PRIVATE, sizeof(struct mailbox), 0600);
    if (*id < 0)
        return NULL;
    long address = SYS(shmat, *id, NULL, 0);
    /* This takes effect when the last user has gone.  */
    SYS(shmctl, *id, IPC_RMID, NULL);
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
    if (SYS(shmctl, id, GET_STATUS | NEWER_LAYOUT, &status) != 0)
        SYS(shmctl, id, GET_STATUS, &status);
    return status.users;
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
