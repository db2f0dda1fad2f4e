/* Usage: deny LOW HIGH CALL ERRNO FIRST LAST COMMAND...
   Run COMMAND, and fail the FIRST to LAST system calls of one kind that it makes from addresses LOW
   to HIGH, which lie below 4 GiB.  Writes to stderr are spared.  The file "denied" gets the number
   that failed.  */
#include "workload.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV /* in headers before Linux 5.19 */
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

static const struct {
    const char *name;
    unsigned number;
} calls[] = {
    {"mmap", SYS_mmap},
    {"mremap", SYS_mremap},
    {"timer_create", SYS_timer_create},
    {"open", SYS_openat},
    {"write", SYS_write},
    {"rename", SYS_renameat2},
    {"perf_event_open", SYS_perf_event_open},
#ifdef SYS_renameat
    {"rename", SYS_renameat},
#endif
#ifdef SYS_open
    {"open", SYS_open},
    {"rename", SYS_rename},
#endif
};

static const char *kind;
static int listener, error;
static long first, last;
static atomic_long denied;

static int listen_to_calls_from(unsigned low, unsigned high)
{
    unsigned pc = offsetof(struct seccomp_data, instruction_pointer);
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, pc + 4),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, pc),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, low, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, high, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof code / sizeof code[0], code};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
                        &filter);
}

static int is_of_kind(const struct seccomp_data *call)
{
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        if (calls[i].number == (unsigned)call->nr && strcmp(calls[i].name, kind) == 0)
            return call->nr != SYS_write || call->args[0] != STDERR_FILENO;
    return 0;
}

static void *answer_calls(void *unused)
{
    for (long seen = 0;;) {
        struct seccomp_notif request = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            continue;
        struct seccomp_notif_resp answer = {.id = request.id};
        if (is_of_kind(&request.data) && ++seen >= first && seen <= last) {
            answer.error = -error;
            denied++;
        } else {
            answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        }
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc > 7);
    kind = argv[3];
    error = (int)NUMBER(4, 0);
    first = NUMBER(5, 0);
    last = NUMBER(6, 0);
    listener = listen_to_calls_from((unsigned)NUMBER(1, 0), (unsigned)NUMBER(2, 0));
    CHECK(listener >= 0);
    pid_t child = fork();
    if (child == 0) {
        execv(argv[7], argv + 7);
        _exit(127);
    }
    pthread_create(&(pthread_t){0}, NULL, answer_calls, NULL);
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    FILE *out = fopen("denied", "w");
    CHECK(out != NULL && fprintf(out, "%ld\n", (long)denied) > 0 && fclose(out) == 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
