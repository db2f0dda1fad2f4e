/* The memory that the keeper (keeper.h) shares with the processes that it serves.

   A client becomes the owner, fills in a request, sets KEEPERS_TURN, and waits for the keeper to
   clear it.  The keeper trusts nothing in here.  This is a System V segment because that needs no
   descriptor, passes to forked children, and lasts just as long as somebody has it attached.  */
#ifndef RUNTIME_OUTPUT_MAILBOX_H
#define RUNTIME_OUTPUT_MAILBOX_H

#include "runtime/base/sys.h"

enum mailbox_action {
    MAILBOX_GREET, /* nothing but answer */
    /* BYTES are those at OFFSET of the profile followed by its companion.  After the last piece the
       keeper writes both files.  The result is 0.  */
    MAILBOX_WRITE,
    /* Fill BYTES from OFFSET of the executable.  The result is how many there are.  */
    MAILBOX_READ_EXECUTABLE,
    /* The owner is ending.  The result is 1 if it was the last client, and the keeper ends too.  */
    MAILBOX_LEAVE
};

enum {
    MAILBOX_BYTES = 60 << 10
};

struct mailbox_request {
    enum mailbox_action action;
    size_t offset;
    size_t gmon_size;
    size_t total_size;
};

struct mailbox {
    _Atomic int owner; /* a process ID, or 0 */
    _Atomic int keepers_turn;
    _Atomic unsigned answers; /* shows those who wait that the keeper is alive */
    _Atomic int keeper;       /* its process ID, until the kernel marks its end here */
    struct mailbox_request request;
    long result; /* or -errno */
    uint8_t bytes[MAILBOX_BYTES];
};

/* How much of a MAILBOX_WRITE request's data is in BYTES.  */
static inline size_t mailbox_piece_size(const struct mailbox_request *request)
{
    size_t left = request->total_size - request->offset;
    return left < MAILBOX_BYTES ? left : MAILBOX_BYTES;
}

/* A new mailbox, attached, and its *ID; NULL on failure.  */
struct mailbox *mailbox_new(long *id);
void mailbox_detach(struct mailbox *mailbox);

/* How many processes have it attached.  */
unsigned long mailbox_count_users(long id);

/* Have the kernel note in MAILBOX when the caller ends.  Its process ID would not tell: a zombie
   keeps that, and a client may be in another namespace.  Context: the keeper.  */
void mailbox_watch_keeper(struct mailbox *mailbox);
bool mailbox_keeper_has_ended(const struct mailbox *mailbox);

/* Like sys_wait, but between processes.  */
bool mailbox_wait(_Atomic int *word, int value, uint64_t ns);

/* Store VALUE, and wake those who wait for WORD.  */
void mailbox_post(_Atomic int *word, int value);

#endif
