/* Usage: app STEP...  Take these steps, as a server might, beside a second thread unless the first
   is "alone".  "job" takes 0.05 s.  Each step checks that the program is as it would be unprofiled.
 */
#include "confine.h"
#include "raw_call.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <mcountmt.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#ifndef SYS_close_range /* before glibc 2.33 */
#define SYS_close_range 436
#endif

#define STEP(word) (strcmp(step, word) == 0)

enum {
    NOBODY = 65534,
    CHILDREN = 4,
    DUMPS = 50
};

static int questions[2], answers[2];
static atomic_bool stop;

KEEP void job(void)
{
    BURN(0.05);
}

KEEP void serve(void)
{
    FENCE();
}

/* Tells this thread's own user, which libc must have changed with the first thread's.  */
static void *tell_user(void *unused)
{
    for (char byte; read(questions[0], &byte, 1) == 1;) {
        uid_t user = geteuid();
        CHECK(write(answers[1], &user, sizeof user) == sizeof user);
    }
    return unused;
}

static void check_dropped(int result)
{
    uid_t user = 0;
    CHECK(result == 0 && geteuid() == NOBODY);
    CHECK(write(questions[1], "", 1) == 1 && read(answers[0], &user, sizeof user) == sizeof user);
    CHECK(user == NOBODY);
}

/* No thread has kept its rights, no descriptor is new, and there is no child to wait for.  */
static void check_nothing_kept(void)
{
    for (int fd = answers[1] + 1; fd < 1024; fd++)
        CHECK(fcntl(fd, F_GETFD) < 0);
    CHECK(wait(NULL) < 0 && errno == ECHILD);
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks != NULL);
    int count = 0;
    for (struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    CHECK(count == 2 && closedir(tasks) == 0);
    CHECK(setuid(0) < 0 && errno == EPERM);
    CHECK(mcountmt_dump("chosen.out") < 0 && errno == EACCES);
}

static void fork_children(void)
{
    for (int i = 1; i <= CHILDREN; i++) {
        pid_t child = fork();
        if (child == 0) {
            for (int k = 0; k < i; k++)
                serve();
            _exit(0);
        }
        dprintf(STDOUT_FILENO, "%d\n", (int)child);
    }
    int count = 0;
    for (int status; wait(&status) > 0; count++)
        CHECK(status == 0);
    CHECK(count == CHILDREN);
}

static void work_in_scratch_directory(void)
{
    CHECK(mkdir("scratch", 0777) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(chdir("scratch") == 0);
        serve();
        _exit(0);
    }
    int status;
    CHECK(wait(&status) == child && status == 0 && rmdir("scratch") == 0);
    dprintf(STDOUT_FILENO, "%d\n", (int)child);
}

/* As a container is started.  */
static void start_sandbox(void)
{
    CHECK(unshare(CLONE_NEWPID) == 0 && chroot("jail") == 0);
    pid_t child = fork();
    if (child == 0)
        _exit(getpid() != 1);
    int status;
    CHECK(child > 0 && wait(&status) == child && status == 0);
}

static void *watch_descriptors(void *unused)
{
    int next = answers[1] + 1;
    while (!stop)
        CHECK(dup(STDIN_FILENO) == next && close(next) == 0 && fcntl(next + 1, F_GETFD) < 0);
    return unused;
}

static void dump_while_watched(void)
{
    pthread_t watcher;
    CHECK(pthread_create(&watcher, NULL, watch_descriptors, NULL) == 0);
    for (int i = 0; i < DUMPS; i++)
        CHECK(mcountmt_dump(NULL) == 0);
    stop = 1;
    pthread_join(watcher, NULL);
}

/* From now on this thread dies, with its process, if it makes the system call NUMBER.  */
static void forbid(unsigned number)
{
    confine(number, SECCOMP_RET_KILL_PROCESS);
}

static void change_rights(const char *step)
{
    if (STEP("setuid"))
        check_dropped(setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY));
    if (STEP("seteuid"))
        check_dropped(seteuid(NOBODY));
    if (STEP("setreuid"))
        check_dropped(setreuid(NOBODY, NOBODY));
    if (STEP("setresuid"))
        check_dropped(setresuid(NOBODY, NOBODY, NOBODY));
    if (STEP("raw_setuid"))
        CHECK(syscall(SYS_setuid, NOBODY) == 0);
    if (STEP("chroot"))
        CHECK(chroot("jail") == 0 && chdir("/") == 0);
    if (STEP("bad_chroot"))
        CHECK(chroot("absent") < 0 && errno == ENOENT && waitpid(-1, NULL, __WALL) < 0);
    if (STEP("no_descriptors")) {
        CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
        while (dup(STDIN_FILENO) >= 0)
            ;
    }
    if (STEP("no_clone"))
        forbid(SYS_clone);
    if (STEP("no_close_range"))
        forbid(SYS_close_range);
    if (STEP("no_shmget"))
        forbid(SYS_shmget);
    if (STEP("no_acct"))
        forbid(SYS_acct);
    if (STEP("limit_of_zero"))
        CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
}

static void take(const char *step)
{
    change_rights(step);
    if (strncmp(step, "cd=", 3) == 0)
        CHECK(chdir(step + 3) == 0);
    if (STEP("job"))
        job();
    if (STEP("inspect"))
        check_nothing_kept();
    if (STEP("children"))
        fork_children();
    if (STEP("scratch"))
        work_in_scratch_directory();
    if (STEP("sandbox"))
        start_sandbox();
    if (STEP("dumps"))
        dump_while_watched();
    if (STEP("dump"))
        CHECK(mcountmt_dump(NULL) == 0);
    if (STEP("daemon"))
        CHECK(daemon(0, 1) == 0 && dprintf(STDOUT_FILENO, "%d\n", (int)getpid()) > 0);
    if (STEP("pause"))
        CHECK(write(STDOUT_FILENO, "\n", 1) == 1 && read(STDIN_FILENO, &(char){0}, 1) == 0);
    if (STEP("exec"))
        execl("/bin/cat", "cat", "/proc/thread-self/children", NULL);
    if (STEP("term") || STEP("kill"))
        raise(STEP("term") ? SIGTERM : SIGKILL);
}

int main(int argc, char **argv)
{
    pthread_t second;
    CHECK(pipe(questions) == 0 && pipe(answers) == 0);
    CHECK(MODE("alone") || pthread_create(&second, NULL, tell_user, NULL) == 0);
    for (int i = 1; i < argc; i++) {
        /* Start afresh for the steps that are left, and without writing a profile.  */
        if (strcmp(argv[i], "again") == 0)
            raw_call(SYS_execve, (long)"./app", (long)(argv + i), (long)environ);
        take(argv[i]);
    }
    return 0;
}
