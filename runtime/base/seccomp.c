#include "runtime/base/seccomp.h"

#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    GET_NO_NEW_PRIVILEGES = 39,
    WAIT_FOR_ANY_KIND = 0x40000000 /* __WALL */
};

bool seccomp_is_active(void)
{
    return !filters_allow(&(struct system_call){SYS_prctl, {PR_GET_SECCOMP}}) ||
           SYS(prctl, PR_GET_SECCOMP) > 0;
}

static unsigned count_filters(void)
{
    char status[2048];
    uint64_t count = 0;
    if (!sys_read_task_file((int)SYS(gettid), "status", status, sizeof status))
        return 0;
    const char *digits = text_after(status, "\nSeccomp_filters:\t");
    return text_parse_number(&digits, 10, &count) ? (unsigned)count : 0;
}

unsigned seccomp_generation(void)
{
    return 2 * count_filters() + (SYS(prctl, GET_NO_NEW_PRIVILEGES) > 0);
}

unsigned seccomp_confinement(void)
{
    return seccomp_is_active() ? 1 + (SYS(prctl, GET_NO_NEW_PRIVILEGES) > 0) : 0;
}

/* After unshare(CLONE_NEWPID) the next child is the namespace's first process, and once that has
   ended every fork fails.  Until there is one, some kernels have a link that cannot be read.  */
static bool forks_into_other_namespace(void)
{
    static const char link[] = "/proc/thread-self/ns/pid_for_children";
    char own[32] = "", childrens[32] = "";
    SYS(readlinkat, AT_FDCWD, "/proc/thread-self/ns/pid", own, sizeof own);
    SYS(readlinkat, AT_FDCWD, link, childrens, sizeof childrens);
    return memcmp(own, childrens, sizeof own) != 0 && sys_status(AT_FDCWD, link).mode;
}

int seccomp_try(int (*trial)(void))
{
    if (forks_into_other_namespace() ||
        !filters_allow(&(struct system_call){SYS_exit_group, {0}}) ||
        !filters_allow(&(struct system_call){SYS_wait4, {1, 1, WAIT_FOR_ANY_KIND}}))
        return -1;
    /* The child sends no SIGCHLD, so the program's own waits pass it over.  It shares no memory,
       since older kernels kill all who do along with it.  */
    long child = SYS(clone, 0);
    if (child == 0) {
        SYS(prctl, PR_SET_DUMPABLE, 0);
        SYS(exit_group, trial());
    }
    int status = 0;
    if (child < 0 || SYS(wait4, child, &status, WAIT_FOR_ANY_KIND, NULL) != child)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* Calls that few programs make themselves, so that a filter may well leave them out.  Each is
   harmless when its arguments are -1.  */
static const long optional_calls[] = {
    SYS_timer_create, SYS_timer_settime, SYS_timer_delete,    SYS_process_vm_readv, SYS_pipe2,
    SYS_getrusage,    SYS_getppid,       SYS_mknodat,         SYS_clock_getres,     SYS_nanosleep,
    SYS_madvise,      SYS_sigaltstack,   SYS_getdents64,      SYS_faccessat,        SYS_lseek,
    SYS_unlinkat,     SYS_rt_sigpending, SYS_rt_sigtimedwait, SYS_rt_tgsigqueueinfo};

enum {
    OPTIONAL_CALLS = sizeof optional_calls / sizeof *optional_calls
};
_Static_assert((int)OPTIONAL_CALLS <= (int)FILTERS_MOST_FORBIDDEN, "there is room to forbid all");

static size_t tried_from, tried_to;

static int make_calls(void)
{
    for (size_t i = tried_from; i < tried_to; i++)
        arch_syscall(optional_calls[i], -1, -1, -1, -1, -1, -1);
    return 0;
}

static bool survives(size_t from, size_t to)
{
    tried_from = from;
    tried_to = to;
    return seccomp_try(make_calls) == 0;
}

void seccomp_init(void)
{
    if (!seccomp_is_active())
        return;
    uint64_t mask = sys_block_signals();
    /* A trial of no calls fails where no child can be made, which proves nothing.  */
    if (!survives(0, OPTIONAL_CALLS) && survives(0, 0))
        for (size_t i = 0; i < OPTIONAL_CALLS; i++)
            if (!survives(i, i + 1))
                filters_forbid(optional_calls[i]);
    sys_set_signal_mask(mask);
}
