/* What the runtime takes from glibc's libc_nonshared.a, for a library that enforces branch targets:
   Debian's copy has no landing pads.  */
#include <stddef.h>

int register_at_fork(void (*)(void), void (*)(void), void (*)(void),
                     void *) __asm__("__register_atfork");
int register_at_quick_exit(void (*)(void), void *) __asm__("__cxa_at_quick_exit");

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    return register_at_fork(prepare, parent, child, NULL);
}

int at_quick_exit(void (*function)(void))
{
    return register_at_quick_exit(function, NULL);
}
