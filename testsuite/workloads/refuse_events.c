/* Usage: refuse_events kill|kill_thread|trap|allow|ERRNO COMMAND...  Run COMMAND under a seccomp
   filter that answers perf_event_open in that way, as service managers and containers do.  */
#include "confine.h"

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    confine(SYS_perf_event_open, MODE("kill")          ? SECCOMP_RET_KILL_PROCESS
                                 : MODE("kill_thread") ? SECCOMP_RET_KILL_THREAD
                                 : MODE("trap")        ? SECCOMP_RET_TRAP
                                 : MODE("allow")       ? SECCOMP_RET_ALLOW
                                                 : SECCOMP_RET_ERRNO | (unsigned)NUMBER(1, 0));
    execvp(argv[2], argv + 2);
    return 127;
}
