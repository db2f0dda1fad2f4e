/* A callee learns its caller in a way that depends on the compiler and on its prologue.  Each kind
   of callee here is called 300 times by one function and 500 times by another.  */
#include "workload.h"

#include <stdarg.h>

static volatile int unit = 1;

KEEP void bare(void)
{
    FENCE();
}

/* Its argument looks just like what some compilers pass to the hook.  */
KEEP void given_an_address(void *address)
{
    __asm__ volatile("" : : "r"(address));
}

KEEP void large_frame(void)
{
    volatile char bytes[100000];
    bytes[unit] = 0;
}

KEEP void realigned(void)
{
    _Alignas(128) volatile char aligned = 0;
    volatile char variable[unit];
    variable[0] = aligned;
}

KEEP int variadic(int first, ...)
{
    va_list rest;
    va_start(rest, first);
    int sum = first + va_arg(rest, int);
    va_end(rest);
    return sum;
}

KEEP void recursive(int depth)
{
    if (depth > 0)
        recursive(depth - 1);
    FENCE();
}

#ifndef __clang__
__attribute__((optimize("omit-frame-pointer")))
#endif
KEEP void
frameless(void)
{
    bare();
    FENCE();
}

#define CALLER(name)                                                                               \
    KEEP void name(int times)                                                                      \
    {                                                                                              \
        while (times--) {                                                                          \
            bare();                                                                                \
            given_an_address(__builtin_return_address(0));                                         \
            large_frame();                                                                         \
            realigned();                                                                           \
            CHECK(variadic(unit, 2) == 3);                                                         \
            recursive(unit + 1);                                                                   \
            frameless();                                                                           \
        }                                                                                          \
    }

CALLER(one)
CALLER(other)

int main(void)
{
    one(300 * unit);
    other(500 * unit);
    FENCE();
    return 0;
}
