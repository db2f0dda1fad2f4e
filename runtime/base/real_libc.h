/* The real functions behind the runtime's wrappers: libc's, or those of the next library that
   wraps them.  */
#ifndef RUNTIME_BASE_REAL_LIBC_H
#define RUNTIME_BASE_REAL_LIBC_H

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef void (*plain_handler_t)(int);

struct real_libc {
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*clone)(int (*)(void *), void *, int, void *, ...);
    int (*bare_clone)(int (*)(void *), void *, int, void *, ...); /* past any sanitizer's */
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    plain_handler_t (*signal)(int, plain_handler_t);
    int (*sigaltstack)(const stack_t *, stack_t *);
    void (*checked_longjmp)(sigjmp_buf, int); /* dynamic glibc only */
    int (*kill)(pid_t, int);
    int (*sigqueue)(pid_t, int, union sigval);
    int (*pthread_kill)(pthread_t, int);
    int (*mlockall)(int);
    int (*execve)(const char *, char *const[], char *const[]);
    int (*execvpe)(const char *, char *const[], char *const[]);
    int (*dlclose)(void *);
    void (*exit_now)(int);
    int (*chroot)(const char *);
    /* NULL in a static program; see real_libc_set_ids.  */
    int (*setuid)(uid_t);
    int (*seteuid)(uid_t);
    int (*setreuid)(uid_t, uid_t);
    int (*setresuid)(uid_t, uid_t, uid_t);
    /* NULL in a static program too.  */
    long (*syscall)(long, ...);
    int (*prctl)(int, ...);
};

/* Async-signal-safe after the first call, which start-up makes.  */
const struct real_libc *real_libc(void);

/* NULL before that call.  */
const struct real_libc *real_libc_if_known(void);

/* Make the system call NUMBER on every thread, as setuid and its kin do.  For a static program, in
   which their own code cannot be reached.  */
int real_libc_set_ids(int number, uid_t first, uid_t second, uid_t third);

/* dlsym, or NULL in a static program.  */
void *real_libc_lookup(void *handle, const char *name);

/* The kernel's ID of THREAD, or 0 if that has ended.  */
int libc_thread_id(pthread_t thread);

/* A system call's RESULT as libc reports it.  */
int libc_result(long result);

#endif
