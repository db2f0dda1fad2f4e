#include "runtime/base/diag.h"

#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static struct sys_status first;
static _Atomic int proc_stderr_tid;

void diag_init(void)
{
    first = sys_status(STDERR_FILENO, "");
}

void diag_use_proc_stderr(void)
{
    proc_stderr_tid = (int)SYS(gettid);
}

/* Whether FD is what standard error was at first, a terminal, or by ITS_OWN_FLAGS a log.  */
static bool is_for_messages(long fd, bool its_own_flags)
{
    struct sys_status now = sys_status((int)fd, "");
    if (now.inode == first.inode && now.device == first.device)
        return true;
    return S_ISCHR(now.mode) ||
           (its_own_flags && S_ISREG(now.mode) && (SYS(fcntl, fd, F_GETFL) & O_APPEND));
}

/* A write can raise SIGPIPE or SIGXFSZ, which the program must not get on our account.  */
static void write_quietly(long fd, const char *bytes, size_t size)
{
    if (!filters_allow(&(struct system_call){SYS_rt_sigpending, {0}}) ||
        !filters_allow(&(struct system_call){SYS_rt_sigtimedwait, {0}}))
        return;
    uint64_t mask = sys_block_signals();
    uint64_t pending = 0;
    SYS(rt_sigpending, &pending, sizeof pending);
    long result = SYS(write, fd, bytes, size);
    if (result == -EPIPE || result == -EFBIG) {
        uint64_t ours = sys_signal_bit(result == -EPIPE ? SIGPIPE : SIGXFSZ) & ~pending;
        struct sys_time no_wait = {0};
        SYS(rt_sigtimedwait, &ours, NULL, &no_wait, sizeof ours);
    }
    sys_set_signal_mask(mask);
}

void diag(const char *const *strings)
{
    struct text line = TEXT_OF_SIZE(1024);
    text_add(&line, "mcountmt: ");
    for (; *strings; strings++)
        text_add(&line, *strings);
    for (size_t i = 0; i < line.length; i++)
        if ((uint8_t)line.string[i] < ' ')
            line.string[i] = '?';
    line.string[line.length] = '\n';

    bool through_proc = proc_stderr_tid && proc_stderr_tid == SYS(gettid);
    long fd = through_proc ? SYS(openat, AT_FDCWD, "/proc/self/fd/2",
                                 O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
                           : STDERR_FILENO;
    if (fd >= 0 && is_for_messages(fd, !through_proc))
        write_quietly(fd, line.string, line.length + 1);
    if (fd >= 0 && through_proc)
        SYS(close, fd);
}
