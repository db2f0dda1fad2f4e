/* Usage: old_kernel COMMAND...  Run an x86-64 or i386 COMMAND, in which every system call that came
   after Linux 3.10 fails with ENOSYS.  */
#include "workload.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
    /* This kernel's vDSO offers it to libc, which then tries nothing else.  */
    I386_CLOCK_GETTIME64 = 403,
    /* The numbers of finit_module, the last call of Linux 3.10.  */
    LAST_ON_X86_64 = 313,
    LAST_ON_I386 = 350
};

int main(int argc, char **argv)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_I386, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, I386_CLOCK_GETTIME64, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_ON_I386, 2, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_ON_X86_64, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof code / sizeof code[0], code};
    CHECK(argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    CHECK(syscall(SYS_getrandom, NULL, 0, 0) < 0 && errno == ENOSYS);
    execv(argv[1], argv + 1);
    return 127;
}
