/* Arithmetic on doubles, since libm is not linked.  */
#ifndef REPORTER_UTIL_ARITHMETIC_H
#define REPORTER_UTIL_ARITHMETIC_H

#include <stdint.h>

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return greater(low, lesser(value, high));
}

static inline double at_least_0(double value)
{
    return value > 0 ? value : 0;
}

/* The next whole number, from 0 to UINT32_MAX.  */
static inline double ceiling(double value)
{
    double whole = (double)(uint64_t)lesser(at_least_0(value), UINT32_MAX);
    return whole < value ? whole + 1 : whole;
}

static inline double square_root(double value)
{
    if (!(value > 0))
        return 0;
    /* From above, Newton's steps fall until they reach the root.  */
    for (double root = value > 1 ? value : 1;;) {
        double next = (root + value / root) / 2;
        if (!(next < root))
            return root;
        root = next;
    }
}

#endif
