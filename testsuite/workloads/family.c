/* Usage: app MODE [COUNT].  Processes that start others.

   brief COUNT   so many children call prepare once, for 10 ms if COUNT is at most 50, and then exec
   search        a child calls prepare before and between execs that fail
   descend       this program again: by a shell, by fork and exec, and at last by exec
   orphan        a child calls prepare and exec once this process has ended
   confined      a child calls prepare and exec once a filter has ended this process's profile
   threaded      a child of two threads calls prepare, and checks that exec opens no descriptor
   work COUNT    call work so often
   burn          use 0.4 s in work
   burn_and_exec use 0.05 s in prepare, and exec
   load_slowly   use 0.05 s before any constructor
   linger        leave a child that has used 0.3 s and waits for the end of its input  */
#include "confine.h"

#include <fcntl.h>
#include <sys/wait.h>

KEEP void prepare(double seconds)
{
    BURN(seconds);
}

KEEP void work(double seconds)
{
    BURN(seconds);
}

static void await_success(void)
{
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

static void await_end_of(int fd)
{
    char byte;
    while (read(fd, &byte, 1) > 0)
        continue;
}

static void prepare_and_exec(double seconds)
{
    prepare(seconds);
    execl("/bin/true", "true", NULL);
    _exit(1);
}

static void search(void)
{
    for (int i = 0; i < 30; i++) {
        if (i % 10 == 0)
            prepare(0);
        execl("./absent", "absent", NULL);
    }
    prepare_and_exec(0);
}

static void descend(void)
{
    work(0);
    CHECK(system("./app work 20; true") == 0); // NOLINT(cert-env33-c)
    if (fork() == 0) {
        execl("./app", "app", "work", "300", NULL);
        _exit(1);
    }
    await_success();
    execl("./app", "app", "work", "4000", NULL);
    _exit(1);
}

/* Returns in the parent once the child has used SECONDS.  The child goes on when FD ends, or with
   -1 when the parent does.  */
static int leave_child(double seconds, int fd)
{
    int ready[2], parent[2];
    CHECK(pipe(ready) == 0 && pipe(parent) == 0);
    if (fork() != 0) {
        close(ready[1]);
        await_end_of(ready[0]);
        return 0;
    }
    close(parent[1]);
    work(seconds);
    close(ready[1]);
    await_end_of(fd < 0 ? parent[0] : fd);
    return 1;
}

static void confine_before_child(void)
{
    int go[2];
    CHECK(pipe(go) == 0);
    if (fork() == 0) {
        close(go[1]);
        await_end_of(go[0]);
        prepare_and_exec(0);
    }
    confine(SYS_mremap, SECCOMP_RET_TRAP);
    close(go[1]);
    await_success();
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static int table_size(int status)
{
    char text[2048] = "";
    CHECK(pread(status, text, sizeof text - 1, 0) > 0);
    const char *field = strstr(text, "FDSize:");
    CHECK(field != NULL);
    return atoi(field + strlen("FDSize:"));
}

/* A full table of descriptors grows for one more, and never shrinks.  */
static void exec_beside_thread(void)
{
    if (fork() == 0) {
        int status = open("/proc/self/status", O_RDONLY);
        int size = table_size(status);
        CHECK(pthread_create(&(pthread_t){0}, NULL, idle, NULL) == 0);
        for (int fd = 0; fd < size; fd++)
            CHECK(fcntl(fd, F_GETFD) >= 0 || dup2(status, fd) == fd);
        prepare(0);
        execl("./absent", "absent", NULL);
        _exit(table_size(status) != size);
    }
    await_success();
}

static UNPROFILED void load(int argc, char **argv)
{
    if (MODE("load_slowly"))
        BURN(0.05);
}

static void (*const early)(int, char **) __attribute__((used, section(".preinit_array"))) = load;

int main(int argc, char **argv)
{
    long count = NUMBER(2, 1);
    for (long i = 0; (MODE("brief") || MODE("search")) && i < count; i++) {
        if (fork() == 0) {
            if (MODE("search"))
                search();
            prepare_and_exec(count <= 50 ? 0.01 : 0);
        }
        await_success();
    }
    if (MODE("descend"))
        descend();
    if (MODE("orphan") && leave_child(0, -1))
        prepare_and_exec(0);
    if (MODE("confined"))
        confine_before_child();
    if (MODE("threaded"))
        exec_beside_thread();
    if (MODE("linger"))
        leave_child(0.3, STDIN_FILENO);
    if (MODE("burn_and_exec"))
        prepare_and_exec(0.05);
    if (MODE("burn"))
        work(0.4);
    for (long i = 0; MODE("work") && i < count; i++)
        work(0);
    return 0;
}
