/* Usage: app MODE.  Programs that deal with the kernel behind libc's back, or need to be alone.  */
#include "raw_call.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <sys/wait.h>

enum {
    RAW_THREADS = 2,
    MOST_RAW_CALLS = 20000000,
    FORKS = 40
};

static atomic_int overlaps, finished, forks;
static atomic_long rounds, raw_calls;

KEEP void step(void)
{
    FENCE();
}

KEEP double scale(double x, double y)
{
    return x * y;
}

KEEP void *job(void *unused)
{
    for (int i = 0; i < 1000; i++)
        step();
    BURN(0.1);
    return unused;
}

static void await(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

#if defined __GLIBC__ && __GLIBC__ == 2 && __GLIBC_MINOR__ < 34
#define _Fork() ((pid_t)raw_call(SYS_fork, 0, 0, 0))
#endif

/* The parent makes 7 calls of step, and the child 1000.  */
static void fork_by(const char *way)
{
    for (int i = 0; i < 7; i++)
        step();
    pid_t child = strcmp(way, "_Fork") == 0     ? _Fork()
                  : strcmp(way, "syscall") == 0 ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)
                                                : (pid_t)raw_call(SYS_fork, 0, 0, 0);
    if (child == 0) {
        /* The child's first hook has much to do, and must keep the arguments.  */
        CHECK(scale(1.5, 3) == 4.5);
        job(NULL);
        _exit(0);
    }
    await(child);
    printf("%d\n", (int)child);
}

/* Calls are lost only while threads truly run at once, so all go on until one has seen that often,
   or has given up, as on a single CPU.  */
KEEP void race(void)
{
    long made = 0;
    for (; made < MOST_RAW_CALLS && overlaps < 1000; made += 100) {
        long before = ++rounds;
        for (int i = 0; i < 100; i++)
            step();
        overlaps += rounds != before;
    }
    raw_calls += made;
}

static void raw_thread(void)
{
    race();
    finished++;
    raw_call(SYS_exit, 0, 0, 0);
}

static void race_with_raw_threads(void)
{
#ifdef __x86_64__
    static _Alignas(16) char stacks[RAW_THREADS][1 << 16];
    long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
    for (int i = 0; i < RAW_THREADS; i++) {
        long result = SYS_clone;
        __asm__ volatile("syscall; test %%rax, %%rax; jnz 1f; call *%%rbx; 1:"
                         : "+a"(result)
                         : "D"(flags), "S"(stacks[i] + sizeof stacks[i]), "b"(raw_thread)
                         : "rcx", "r11", "memory");
        CHECK(result > 0);
    }
#else
    CHECK(!raw_thread);
#endif
    race();
    while (finished < RAW_THREADS)
        usleep(1000);
    printf("%ld\n", (long)raw_calls);
}

static void fork_now(int unused)
{
    (void)unused;
    pid_t child = fork();
    if (child == 0)
        raise(SIGKILL);
    forks += waitpid(child, NULL, 0) == child;
}

/* glibc's fork takes malloc's lock, but only once it has started a thread.  */
static void fork_inside_malloc(void)
{
    signal(SIGVTALRM, fork_now);
    CHECK(setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL) == 0);
    alarm(200);
    while (forks < FORKS) {
        void *volatile block = malloc(5000);
        free(block);
    }
    signal(SIGVTALRM, SIG_IGN);
}

/* Each of these calls is refused to a process of several threads.  */
static void enter_namespaces(void)
{
    for (int i = 0; i < 20; i++)
        CHECK(unshare(CLONE_THREAD) == 0 && syscall(SYS_unshare, CLONE_VM) == 0);
    CHECK(unshare(1) == -1 && errno == EINVAL);
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
}

static void join_namespace(void)
{
    int ready[2], gone[2];
    CHECK(pipe(ready) == 0 && pipe(gone) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(unshare(CLONE_NEWUSER) == 0 && write(ready[1], "", 1) == 1 && close(gone[1]) == 0);
        _exit((int)read(gone[0], &(char){0}, 1));
    }
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/ns/user", (int)child);
    CHECK(close(ready[1]) == 0 && read(ready[0], &(char){0}, 1) == 1);
    CHECK(setns(open(path, O_RDONLY), CLONE_NEWUSER) == 0 && close(gone[1]) == 0);
    await(child);
}

static void drop_root_and_show_threads(void)
{
    glob_t found;
    CHECK(setuid(65534) == 0 && glob("/proc/self/task/*/status", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char text[4096];
        /* The thread may have ended since.  */
        ssize_t size = read(open(found.gl_pathv[i], O_RDONLY), text, sizeof text);
        CHECK(size < 0 || write(STDOUT_FILENO, text, (size_t)size) == size);
    }
}

/* Only a helper thread that is still there can end this.  */
static void await_snapshot(void)
{
    unlink("gmon.out");
    for (alarm(200); access("gmon.out", F_OK) != 0;)
        usleep(1000);
}

/* A turn lasts some ticks.  On a busy machine, a thread that reads its CPU clock more often than
   that is preempted between ticks, and then meets too few of them.  */
KEEP void in_kernel(void)
{
    static char zeros[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    FOR_SECONDS(0.03)
    {
        CHECK(syscall(SYS_read, fd, zeros, sizeof zeros) > 0);
    }
    close(fd);
}

KEEP void in_user_mode(void)
{
    for (int i = 0; i < 30000000; i++)
        FENCE();
}

static void take_turns(void)
{
    double kernel = 0, user = 0;
    while (kernel + user < 1.5) {
        double start = THREAD_CPU();
        in_kernel();
        double middle = THREAD_CPU();
        in_user_mode();
        kernel += middle - start;
        user += THREAD_CPU() - middle;
    }
    printf("kernel %f\nuser %f\n", kernel, user);
}

int main(int argc, char **argv)
{
    if (MODE("fork"))
        fork_by(argv[2]);
    if (MODE("raw_threads"))
        race_with_raw_threads();
    if (MODE("fork_in_handler"))
        fork_inside_malloc();
    if (MODE("unshare"))
        enter_namespaces();
    if (MODE("setns"))
        join_namespace();
    if (MODE("setuid"))
        drop_root_and_show_threads();
    if (argc > 2 && strcmp(argv[2], "await") == 0)
        await_snapshot();
    if (MODE("turns"))
        take_turns();
    if (MODE("exit_group") || MODE("execve"))
        job(NULL);
    if (MODE("exit_group"))
        syscall(SYS_exit_group, 3);
    if (MODE("execve"))
        syscall(SYS_execve, "/bin/false", argv, environ);
    return 0;
}
