/* The real functions behind the runtime's wrappers: libc's, or those of the next library that
   wraps them.  */
#ifndef RUNTIME_BASE_REAL_LIBC_H
#define RUNTIME_BASE_REAL_LIBC_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef void (*plain_handler_t)(int);

struct real_libc {
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*clone)(int (*)(void *), void *, int, void *, ...);
    int (*bare_clone)(int (*)(void *), void *, int, void *, ...); /* past any sanitizer's */
    pid_t (*fork)(void);                                          /* glibc only */
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    plain_handler_t (*signal)(int, plain_handler_t);
    int (*sigaltstack)(const stack_t *, stack_t *);
    int (*execve)(const char *, char *const[], char *const[]);
    int (*execvpe)(const char *, char *const[], char *const[]);
    int (*dlclose)(void *);
    void (*exit_now)(int);
};

/* Async-signal-safe after the first call, which start-up makes.  */
const struct real_libc *real_libc(void);

/* dlsym, or NULL in a static program.  */
void *real_libc_lookup(void *handle, const char *name);

/* A system call's RESULT as libc reports it.  */
int libc_result(long result);

#endif
