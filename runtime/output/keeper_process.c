#include "runtime/output/keeper_process.h"

#include "runtime/base/settings.h"
#include "runtime/base/state.h"
#include "runtime/objects/object.h"
#include "runtime/output/files.h"
#include "runtime/output/paths.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* How often to look for clients that died without a word.  */
    POLL_MS = 250,
    LARGEST_PROFILE = 1 << 30,
    LARGEST_PAGE = 64 << 10,
    STACK_IN_USE = 64 << 10
};

struct keeper {
    struct mailbox *mailbox;
    long id;
    struct process_name first; /* the process that started it */
    long executable;           /* a descriptor, or -errno */
    struct text name;          /* of the first process's profile */
    long directory_error;      /* from entering that profile's directory */
    struct buffer gmon, companion;
};

static void close_descriptors(void)
{
    if (!sys_leave_descriptors())
        for (uint64_t fd = sys_limit(RLIMIT_NOFILE); fd-- > 0;)
            SYS(close, fd);
}

static long open_executable(void)
{
    long fd = files_open("/proc/self/exe", 0);
    return fd < 0 || (sys_status((int)fd, "").mode & S_IROTH) ? fd : -EACCES;
}

static size_t directory_length(const struct text *path)
{
    return (size_t)(text_base_name(path->string) - path->string);
}

/* Follow the path now, while nobody with fewer rights can have turned part of it into a link.  */
static long enter_directory(const struct text *name)
{
    struct text directory = TEXT_OF_SIZE(PATH_MAX);
    text_add_bytes(&directory, name->string, directory_length(name));
    return name->overflowed ? -ENAMETOOLONG : directory.length ? SYS(chdir, directory.string) : 0;
}

static void unmap_between(uintptr_t low, uintptr_t high)
{
    low = (low + LARGEST_PAGE - 1) & -(uintptr_t)LARGEST_PAGE;
    high &= -(uintptr_t)LARGEST_PAGE;
    if (low < high)
        SYS(munmap, low, high - low);
}

/* Unmap all below END but the runtime's object, the mailbox and this stack.  Otherwise each page
   that the program goes on to change or free would be held twice.  */
static void drop_program_memory(const struct mailbox *mailbox, uintptr_t end)
{
    const struct object *own = object_table_find((uintptr_t)runtime_text_start);
    if (!own)
        return;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    const struct range kept[] = {own->image.span,
                                 {(uintptr_t)mailbox, (uintptr_t)(mailbox + 1)},
                                 {frame - STACK_IN_USE, frame + STACK_IN_USE}};
    for (uintptr_t at = 0; at < end;) {
        struct range next = {end, end};
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (kept[i].high > at && kept[i].low < next.low)
                next = kept[i];
        unmap_between(at, next.low);
        at = next.high;
    }
}

static bool exists(int pid)
{
    return pid > 0 && SYS(kill, pid, 0) != -ESRCH;
}

static long write_files(struct keeper *keeper)
{
    int pid = keeper->mailbox->owner;
    if (keeper->directory_error)
        return keeper->directory_error;
    struct process_name client = {pid, keeper->first.forked || pid != keeper->first.pid};
    struct text name = TEXT_OF_SIZE(PATH_MAX);
    paths_in_start_directory(&name, client);
    size_t length = directory_length(&name);
    if (!exists(pid) || name.overflowed || length != directory_length(&keeper->name) ||
        memcmp(name.string, keeper->name.string, length) != 0)
        return -EACCES;
    return files_write_pair(name.string + length, &keeper->gmon, &keeper->companion);
}

static void discard_pieces(struct keeper *keeper)
{
    buffer_fini(&keeper->gmon);
    buffer_fini(&keeper->companion);
}

static long take_piece(struct keeper *keeper, const struct mailbox_request *request)
{
    if (request->offset == 0)
        discard_pieces(keeper);
    if (request->total_size > LARGEST_PROFILE)
        return -EFBIG;
    if (request->offset != keeper->gmon.size + keeper->companion.size ||
        request->offset >= request->total_size || request->gmon_size < keeper->gmon.size ||
        request->gmon_size >= request->total_size)
        return -EINVAL;
    size_t size = mailbox_piece_size(request);
    size_t missing = request->gmon_size - keeper->gmon.size;
    size_t head = missing < size ? missing : size;
    buffer_append(&keeper->gmon, keeper->mailbox->bytes, head);
    buffer_append(&keeper->companion, keeper->mailbox->bytes + head, size - head);
    bool failed = keeper->gmon.failed || keeper->companion.failed;
    if (!failed && request->offset + size < request->total_size)
        return 0;
    long error = failed ? -ENOMEM : write_files(keeper);
    discard_pieces(keeper);
    return error;
}

static long read_executable(const struct keeper *keeper, size_t offset)
{
    long fd = keeper->executable;
    long at = fd < 0 ? fd : SYS(lseek, fd, offset, SEEK_SET);
    return at < 0 ? at : SYS(read, fd, keeper->mailbox->bytes, MAILBOX_BYTES);
}

/* Returns whether to go on.  */
static bool answer(struct keeper *keeper)
{
    struct mailbox *mailbox = keeper->mailbox;
    /* A copy, which the client cannot change once it is checked.  */
    struct mailbox_request request = *(volatile struct mailbox_request *)&mailbox->request;
    bool ends = request.action == MAILBOX_LEAVE && mailbox_count_users(keeper->id) <= 2;
    if (request.action == MAILBOX_WRITE)
        mailbox->result = take_piece(keeper, &request);
    else if (request.action == MAILBOX_READ_EXECUTABLE)
        mailbox->result = read_executable(keeper, request.offset);
    else
        mailbox->result = ends;
    mailbox->answers++;
    mailbox_post(&mailbox->keepers_turn, false);
    return !ends;
}

/* Returns whether there are any left.  */
static bool check_on_clients(const struct keeper *keeper)
{
    struct mailbox *mailbox = keeper->mailbox;
    int owner = mailbox->owner;
    if (owner && !exists(owner) && !mailbox->keepers_turn &&
        atomic_compare_exchange_strong(&mailbox->owner, &owner, -1))
        mailbox_post(&mailbox->owner, 0);
    return mailbox_count_users(keeper->id) > 1;
}

void keeper_process_run(struct mailbox *mailbox, long id, uintptr_t initial_stack)
{
    mailbox_watch_keeper(mailbox);
    /* A daemon leaves its process group, which others may then kill or expect to be empty.  */
    SYS(setsid);
    SYS(prctl, PR_SET_DUMPABLE, 0);
    SYS(prctl, PR_SET_NAME, "mcountmt");
    close_descriptors();
    struct keeper keeper = {.mailbox = mailbox,
                            .id = id,
                            .first = paths_own_name(),
                            .executable = open_executable(),
                            .name = TEXT_OF_SIZE(PATH_MAX)};
    paths_in_start_directory(&keeper.name, keeper.first);
    keeper.directory_error = enter_directory(&keeper.name);
    drop_program_memory(mailbox, initial_stack);
    for (bool needed = true; needed;) {
        if (mailbox->keepers_turn)
            needed = answer(&keeper);
        else if (!mailbox_wait(&mailbox->keepers_turn, false, POLL_MS * NS_PER_MS))
            needed = check_on_clients(&keeper);
    }
    for (;;)
        SYS(exit_group, 0);
}
