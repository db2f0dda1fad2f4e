#include "runtime/output/keeper.h"

#include "runtime/base/seccomp.h"
#include "runtime/base/state.h"
#include "runtime/output/keeper_process.h"
#include "runtime/output/mailbox.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>

enum {
    PATIENCE_SECONDS = 20
};

static struct mailbox *_Atomic mailbox;
static long keeper_pid;
static uintptr_t initial_stack;

void keeper_init(void)
{
    initial_stack = getauxval(AT_RANDOM);
}

bool keeper_is_present(void)
{
    return mailbox != NULL;
}

static void forget(void)
{
    /* In this order, since another thread may fork at any moment.  */
    mailbox_detach(atomic_exchange(&mailbox, NULL));
}

/* Sleep while WORD holds VALUE.  False if the keeper has stopped answering, and is forgotten.  */
static bool await_change(_Atomic int *word, int value)
{
    unsigned answers = mailbox->answers;
    for (int seconds = 0; *word == value;) {
        bool ended = mailbox_keeper_has_ended(mailbox);
        if (!ended)
            seconds += !mailbox_wait(word, value, NS_PER_SECOND);
        if (mailbox->answers != answers) {
            answers = mailbox->answers;
            seconds = 0;
        }
        if (SYS(wait4, keeper_pid, NULL, (ended ? 0 : WNOHANG) | __WCLONE, NULL) == keeper_pid ||
            ended || seconds == PATIENCE_SECONDS) {
            if (*word != value)
                break;
            forget();
            return false;
        }
    }
    return true;
}

static bool take_mailbox(void)
{
    for (int owner = 0; mailbox; owner = 0) {
        if (atomic_compare_exchange_strong(&mailbox->owner, &owner, state.pid))
            return true;
        await_change(&mailbox->owner, owner);
    }
    return false;
}

static void release_mailbox(void)
{
    if (mailbox)
        mailbox_post(&mailbox->owner, 0);
}

static long ask(struct mailbox_request request)
{
    mailbox->request = request;
    mailbox_post(&mailbox->keepers_turn, true);
    return await_change(&mailbox->keepers_turn, true) ? mailbox->result : -EIO;
}

static int rehearse(void)
{
    long id;
    return mailbox_new(&id) != NULL;
}

void keeper_start(void)
{
    if (seccomp_is_active() && seccomp_try(rehearse) != 1)
        return;
    long id;
    mailbox = mailbox_new(&id);
    if (!mailbox)
        return;
    /* A child that sends no SIGCHLD is passed over by the program's waits.  */
    keeper_pid = SYS(clone, CLONE_UNTRACED);
    if (keeper_pid == 0)
        keeper_process_run(mailbox, id, initial_stack);
    if (keeper_pid < 0) {
        forget();
    } else if (take_mailbox()) {
        /* An answer shows that it has entered its directory.  */
        ask((struct mailbox_request){.action = MAILBOX_GREET});
        release_mailbox();
    }
}

/* Fill the mailbox with SIZE bytes from OFFSET of FIRST followed by SECOND.  */
static void put_piece(const struct buffer *first, const struct buffer *second, size_t offset,
                      size_t size)
{
    size_t head = offset < first->size ? first->size - offset : 0;
    if (head)
        memcpy(mailbox->bytes, first->data + offset, head < size ? head : size);
    if (head < size)
        memcpy(mailbox->bytes + head, second->data + (offset + head - first->size), size - head);
}

long keeper_write_pair(const struct buffer *gmon, const struct buffer *companion)
{
    if (!take_mailbox())
        return -EIO;
    struct mailbox_request request = {MAILBOX_WRITE, 0, gmon->size, gmon->size + companion->size};
    long error = 0;
    for (; !error && request.offset < request.total_size; request.offset += MAILBOX_BYTES) {
        put_piece(gmon, companion, request.offset, mailbox_piece_size(&request));
        error = ask(request);
    }
    release_mailbox();
    return error;
}

struct buffer keeper_read_executable(void)
{
    struct buffer file = {0};
    if (!take_mailbox())
        return file;
    struct mailbox_request request = {.action = MAILBOX_READ_EXECUTABLE};
    long size;
    for (; (size = ask(request)) > 0 && !file.failed; request.offset = file.size)
        buffer_append(&file, mailbox->bytes, (size_t)size);
    release_mailbox();
    if (size != 0)
        buffer_fini(&file);
    return file;
}

void keeper_leave(void)
{
    if (!take_mailbox())
        return;
    bool ends = ask((struct mailbox_request){.action = MAILBOX_LEAVE}) == 1;
    release_mailbox();
    if (mailbox)
        forget();
    if (ends)
        SYS(wait4, keeper_pid, NULL, __WCLONE, NULL);
}
