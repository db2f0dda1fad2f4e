/* In a dynamic program the loader knows what comes next, be it libc or a sanitizer.  In a static
   one our definitions have taken libc's names, so its code is reached by its internal ones.  */
#include "runtime/base/real_libc.h"

#include "runtime/base/path_search.h"
#include "runtime/base/state.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define INTERNAL(member, name)                                                                     \
    extern __typeof__(*((struct real_libc *)0)->member) libc_##member __asm__(name)                \
        __attribute__((weak, visibility("default")))

#ifdef __GLIBC__
INTERNAL(pthread_create, "__pthread_create_2_1");
#else
INTERNAL(pthread_create, "__pthread_create");
#endif
INTERNAL(clone, "__clone");
INTERNAL(sigaction, "__sigaction");
INTERNAL(pthread_kill, "__pthread_kill");
INTERNAL(dlclose, "__dlclose");

#ifdef __GLIBC__
extern plain_handler_t libc_signal(int, plain_handler_t) __asm__("bsd_signal");
#else
/* musl's bsd_signal would bring along a definition of signal that overrides ours.  */
static plain_handler_t libc_signal(int signal, plain_handler_t handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    struct sigaction old;
    return libc_sigaction(signal, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}
#endif

/* A weak reference takes nothing out of libc.a.  These bring in the members that are needed.  */
#define ANCHOR(function) (void (*)(void))(function)
__attribute__((used)) static void (*const anchors[])(void) = {
    ANCHOR(timer_create), ANCHOR(pthread_exit), ANCHOR(setgid),
#ifdef __GLIBC__
    /* A libgfortran or libstdc++ that was built for glibc before 2.34 takes a program with the
       runtime for a threaded one, and calls these through weak references.  */
    ANCHOR(pthread_cancel), ANCHOR(pthread_cond_broadcast), ANCHOR(pthread_cond_destroy),
    ANCHOR(pthread_cond_init), ANCHOR(pthread_cond_signal), ANCHOR(pthread_cond_timedwait),
    ANCHOR(pthread_cond_wait), ANCHOR(pthread_detach), ANCHOR(pthread_equal),
    ANCHOR(pthread_getspecific), ANCHOR(pthread_key_delete), ANCHOR(pthread_mutex_destroy),
    ANCHOR(pthread_mutex_init), ANCHOR(pthread_mutex_lock), ANCHOR(pthread_mutex_timedlock),
    ANCHOR(pthread_mutex_trylock), ANCHOR(pthread_mutex_unlock), ANCHOR(pthread_mutexattr_destroy),
    ANCHOR(pthread_mutexattr_init), ANCHOR(pthread_mutexattr_settype), ANCHOR(pthread_once),
    ANCHOR(pthread_rwlock_rdlock), ANCHOR(pthread_rwlock_tryrdlock),
    ANCHOR(pthread_rwlock_trywrlock), ANCHOR(pthread_rwlock_unlock), ANCHOR(pthread_rwlock_wrlock),
    ANCHOR(pthread_self), ANCHOR(pthread_setspecific)
#endif
};

int libc_result(long result)
{
    if (!sys_failed(result))
        return (int)result;
    errno = (int)-result;
    return -1;
}

static int plain_sigaltstack(const stack_t *stack, stack_t *old)
{
    return libc_result(PROGRAM_SYS(sigaltstack, stack, old));
}

static int plain_kill(pid_t pid, int signal)
{
    return libc_result(PROGRAM_SYS(kill, pid, signal));
}

static int plain_sigqueue(pid_t pid, int signal, union sigval value)
{
    siginfo_t info = {.si_signo = signal, .si_code = SI_QUEUE};
    info.si_pid = getpid();
    info.si_uid = getuid();
    info.si_value = value;
    return libc_result(PROGRAM_SYS(rt_sigqueueinfo, pid, signal, &info));
}

/* The inverse of sys_thread_clock.  */
int libc_thread_id(pthread_t thread)
{
    clockid_t clock = 0;
    return pthread_getcpuclockid(thread, &clock) == 0 ? ~(clock >> 3) : 0;
}

static int plain_pthread_kill(pthread_t thread, int signal)
{
    int tid = libc_thread_id(thread);
    long result = tid ? PROGRAM_SYS(tgkill, getpid(), tid, signal) : 0;
    return result == -ESRCH ? 0 : (int)-result;
}

static int plain_mlockall(int flags)
{
    return libc_result(PROGRAM_SYS(mlockall, flags));
}

static int plain_execve(const char *path, char *const arguments[], char *const environment[])
{
    return libc_result(PROGRAM_SYS(execve, path, arguments, environment));
}

static int plain_chroot(const char *path)
{
    return libc_result(PROGRAM_SYS(chroot, path));
}

static void plain_exit(int status)
{
    PROGRAM_SYS(exit_group, status);
}

#ifdef __GLIBC__
/* glibc's struct xid_command.  */
struct id_change {
    int number;
    unsigned long ids[3];
    int threads_left, error;
};

extern int libc_set_ids(struct id_change *) __asm__("__nptl_setxid")
    __attribute__((weak, visibility("default")));
#else
extern int libc_set_ids(int, int, int, int) __asm__("__setxid")
    __attribute__((weak, visibility("default")));
#endif

int real_libc_set_ids(int number, uid_t first, uid_t second, uid_t third)
{
    if (!libc_set_ids)
        return libc_result(-ENOSYS);
#ifdef __GLIBC__
    return libc_set_ids(&(struct id_change){.number = number, .ids = {first, second, third}});
#else
    return libc_set_ids(number, (int)first, (int)second, (int)third);
#endif
}

void *real_libc_lookup(void *handle, const char *name)
{
    void *found = libc_pthread_create ? NULL : dlsym(handle, name);
    /* RTLD_NEXT goes by the return address, so this must be no tail call.  */
    __asm__ volatile("" : "+r"(found));
    return found;
}

/* Before glibc 2.36, RTLD_NEXT finds the oldest version of a function, and the oldest
   pthread_create ignores the stack size.  To ask for the later one at once would pass over another
   library's wrapper, which has no version.  Of the other functions that we wrap, only pthread_kill
   has versions that differ, and its wrapper takes either.  */
static void *latest_version(void *found, const char *name)
{
#if defined __GLIBC__ && defined ARCH_HAS_GLIBC_2_0
    if (strcmp(name, "pthread_create") == 0 && found == dlvsym(RTLD_NEXT, name, "GLIBC_2.0"))
        found = dlvsym(RTLD_NEXT, name, "GLIBC_2.1");
    /* As above, this must be no tail call.  */
    __asm__ volatile("" : "+r"(found));
#endif
    (void)name;
    return found;
}

/* Nothing comes next for a library that was loaded after libc.  Its wrappers are then called only
   by itself, and pass the call to whatever the rest of the process uses.  */
static void *find_next(const char *name)
{
    void *found = real_libc_lookup(RTLD_NEXT, name);
    if (found)
        return latest_version(found, name);
    __typeof__(dlopen) *open_object =
        (__typeof__(dlopen) *)real_libc_lookup(RTLD_DEFAULT, "dlopen");
    found = open_object ? real_libc_lookup(open_object(NULL, RTLD_LAZY), name) : NULL;
    return state_is_runtime_code((uintptr_t)found) ? NULL : found;
}

#define NEXT(member, name, otherwise)                                                              \
    do {                                                                                           \
        void *found = find_next(name);                                                             \
        functions.member = found ? (__typeof__(functions.member))found : (otherwise);              \
    } while (0)

static struct real_libc functions;
static atomic_bool ready;

const struct real_libc *real_libc_if_known(void)
{
    return ready ? &functions : NULL;
}

/* Threads that race here all store the same values.  */
const struct real_libc *real_libc(void)
{
    if (!ready) {
        NEXT(pthread_create, "pthread_create", libc_pthread_create);
        NEXT(clone, "clone", libc_clone);
        functions.bare_clone = libc_clone ? libc_clone : functions.clone;
#ifdef __GLIBC__
        NEXT(checked_longjmp, "__longjmp_chk", NULL);
#endif
        NEXT(sigaction, "sigaction", libc_sigaction);
        NEXT(signal, "signal", libc_signal);
        NEXT(sigaltstack, "sigaltstack", plain_sigaltstack);
        NEXT(kill, "kill", plain_kill);
        NEXT(sigqueue, "sigqueue", plain_sigqueue);
        NEXT(pthread_kill, "pthread_kill",
             libc_pthread_kill ? libc_pthread_kill : plain_pthread_kill);
        NEXT(mlockall, "mlockall", plain_mlockall);
        NEXT(execve, "execve", plain_execve);
        NEXT(execvpe, "execvpe", path_search_exec);
        NEXT(dlclose, "dlclose", libc_dlclose);
        NEXT(exit_now, "_exit", plain_exit);
        NEXT(chroot, "chroot", plain_chroot);
        NEXT(setuid, "setuid", NULL);
        NEXT(seteuid, "seteuid", NULL);
        NEXT(setreuid, "setreuid", NULL);
        NEXT(setresuid, "setresuid", NULL);
        NEXT(syscall, "syscall", NULL);
        NEXT(prctl, "prctl", NULL);
        ready = true;
    }
    return &functions;
}
