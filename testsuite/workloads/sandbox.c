/* Usage: app STEP...  Programs that confine themselves with seccomp.  `job` uses 0.1 s and makes
   1000 calls of `step`; it needs only the clock.  */
#include "confine.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <stdatomic.h>
#include <sys/wait.h>

#define STEP(word) (strcmp(name, word) == 0)
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ANSWER(answer) BPF_STMT(BPF_RET | BPF_K, answer)
#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), ANSWER(SECCOMP_RET_ALLOW)
#ifdef __x86_64__
#define MACHINE AUDIT_ARCH_X86_64
#define MAPPING ALLOW(mmap)
#define CLOCK ALLOW(clock_gettime)
#else
#define MACHINE AUDIT_ARCH_I386
#define MAPPING ALLOW(mmap2)
#define CLOCK ALLOW(clock_gettime), ALLOW(clock_gettime64)
#endif
#define BEGIN                                                                                      \
    LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MACHINE, 1, 0),                                \
        ANSWER(SECCOMP_RET_KILL_PROCESS), LOAD(nr)
#define BARE BEGIN, ALLOW(read), ALLOW(write), ALLOW(exit_group), ALLOW(pause), CLOCK
#define MEMORY                                                                                     \
    BARE, MAPPING, ALLOW(mremap), ALLOW(munmap), ALLOW(futex), ALLOW(getpid), ALLOW(gettid),       \
        ALLOW(close), ALLOW(rt_sigprocmask)
#define INSTALL(code) install(code, sizeof(code) / sizeof *(code))

static int for_all_threads;
static atomic_int stop;

KEEP void step(void)
{
    FENCE();
}

KEEP void *job(void *unused)
{
    for (int i = 0; i < 1000; i++)
        step();
    BURN(0.1);
    return unused;
}

static void *spin(void *unused)
{
    while (!stop)
        step();
    for (;;)
        pause();
    return unused;
}

static void install(struct sock_filter *code, unsigned short length)
{
    struct sock_fprog filter = {length, code};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    /* libseccomp begins with calls like these.  */
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) == -1 && errno == EINVAL);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) == -1 && errno == EFAULT);
    if (for_all_threads)
        CHECK(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter));
    else
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static void choose_filter(const char *name)
{
    struct sock_filter bare[] = {BARE, ANSWER(SECCOMP_RET_KILL_PROCESS)};
    struct sock_filter memory[] = {MEMORY, ANSWER(SECCOMP_RET_TRAP)};
    struct sock_filter signals[] = {MEMORY, ALLOW(rt_sigreturn), ANSWER(SECCOMP_RET_KILL_PROCESS)};
    /* Kills for opening a file to write, by a detour through the other kinds of instruction.  */
    struct sock_filter read_only[] = {BEGIN,
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 1, 0),
                                      BPF_STMT(BPF_JMP | BPF_JA, 10),
                                      LOAD(args[2]),
                                      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, O_ACCMODE),
                                      BPF_STMT(BPF_ALU | BPF_LSH | BPF_K, 4),
                                      BPF_STMT(BPF_ST, 5),
                                      BPF_STMT(BPF_LD | BPF_IMM, 15),
                                      BPF_STMT(BPF_MISC | BPF_TAX, 0),
                                      BPF_STMT(BPF_LD | BPF_MEM, 5),
                                      BPF_JUMP(BPF_JMP | BPF_JGT | BPF_X, 0, 0, 2),
                                      BPF_STMT(BPF_LD | BPF_IMM, SECCOMP_RET_KILL_PROCESS),
                                      BPF_STMT(BPF_RET | BPF_A, 0),
                                      ANSWER(SECCOMP_RET_ALLOW)};
    if (STEP("bare"))
        INSTALL(bare);
    if (STEP("memory"))
        INSTALL(memory);
    if (STEP("signals"))
        INSTALL(signals);
    if (STEP("read_only"))
        INSTALL(read_only);
    if (STEP("strict")) {
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
        for (long i = 0; i < 30000000; i++)
            step();
        syscall(SYS_exit, write(STDOUT_FILENO, "done\n", 5) != 5);
    }
    if (strncmp(name, "no_", 3) == 0)
        confine((unsigned)atoi(name + 3), SECCOMP_RET_KILL_PROCESS);
}

static void take(const char *name)
{
    choose_filter(name);
    if (STEP("job"))
        job(NULL);
    if (STEP("thread"))
        run_threads(1, job);
    if (STEP("brief"))
        BURN(0.02);
    if (STEP("step"))
        step();
    if (STEP("spinners")) {
        for_all_threads = 1;
        for (int i = 0; i < 3; i++)
            CHECK(pthread_create(&(pthread_t){0}, NULL, spin, NULL) == 0);
    }
    if (STEP("stop"))
        stop = 1;
    if (STEP("fork")) {
        int status = 0;
        pid_t child = fork();
        if (child != 0) {
            CHECK(waitpid(child, &status, 0) == child && status == 0);
            exit(0);
        }
    }
    if (STEP("pause"))
        CHECK(write(STDOUT_FILENO, "\n", 1) == 1 && pause() == 0);
    if (STEP("offend"))
        chroot("/");
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0)
            execv(argv[i + 1], argv + i + 1);
        take(argv[i]);
    }
    return write(STDOUT_FILENO, "done\n", 5) != 5;
}
