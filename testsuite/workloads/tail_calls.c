/* Functions that end in calls, which -O2 turns into jumps.  They are static so that i386 needs no
   PLT for them.  The first argument chooses a scene.  */
#include "workload.h"

static volatile int sink;

/* A function that does nothing but differ from the others.  */
#define LEAF(name)                                                                                 \
    KEEP static void name(void)                                                                    \
    {                                                                                              \
        sink = __LINE__;                                                                           \
    }

#define PASS(name, next)                                                                           \
    KEEP static void name(void)                                                                    \
    {                                                                                              \
        sink = __LINE__;                                                                           \
        next();                                                                                    \
    }

LEAF(third)
PASS(second, third)
PASS(first, second)

/* Both ways end in one function, and only the counts tell how often each was taken.  */
LEAF(joined)
PASS(left, joined)
PASS(right, joined)
PASS(never_taken, joined)

KEEP static void split(int i)
{
    if (i < 0)
        never_taken();
    else if (i < 30)
        left();
    else if (i < 90)
        right();
    else
        joined();
}

/* Its jump through a table is no tail call, so it is no rival of its caller's jump.  */
KEEP static void choose(int i)
{
    switch (i % 8) {
    case 0:
        sink += 3;
        break;
    case 1:
        sink *= 5;
        break;
    case 2:
        sink ^= 7;
        break;
    case 3:
        sink -= 11;
        break;
    case 4:
        sink <<= 1;
        break;
    case 5:
        sink |= 13;
        break;
    case 6:
        sink &= 17;
        break;
    }
}

LEAF(chosen)

KEEP static void maybe_choose(int i)
{
    if (i < 40)
        choose(i);
    else if (i < 50)
        chosen();
}

LEAF(red)
LEAF(green)
static void (*volatile colours[])(void) = {red, green};

KEEP static void dispatch(int i)
{
    colours[i < 25]();
}

LEAF(behind_method)
PASS(method, behind_method)
LEAF(plain_method)
static void (*volatile methods[])(void) = {method, plain_method};

LEAF(behind_unprofiled)
UNPROFILED PASS(unprofiled, behind_unprofiled) PASS(before_unprofiled, unprofiled)

    LEAF(behind_start)

        KEEP static void *start_again(void *argument)
{
    behind_start();
    FENCE();
    return argument;
}

KEEP static void *start(void *argument)
{
    return sink == -1 ? NULL : start_again(argument);
}

KEEP static void counts(void)
{
    for (int i = 0; i < 100; i++) {
        first();
        split(i);
        maybe_choose(i);
        dispatch(i);
        methods[i < 35]();
        before_unprofiled();
    }
    run_threads(2, start);
    FENCE();
}

/* Either may return instead, so the 50 calls of `disputed` could be divided in many ways.  */
KEEP static void disputed(int i)
{
    if (i < 2)
        BURN(0.05);
}

KEEP static void one_side(int i)
{
    if (i < 40)
        disputed(i);
}

KEEP static void other_side(int i)
{
    if (i < 60)
        disputed(i);
}

KEEP static void either_side(int i)
{
    if (i % 2)
        one_side(i);
    else
        other_side(i);
}

KEEP static void ambiguous(void)
{
    for (int i = 0; i < 100; i++)
        either_side(i);
    FENCE();
}

KEEP static void work(int tenths)
{
    BURN(0.1 * tenths);
}

KEEP static void heavier(int tenths)
{
    work(tenths + 1);
}

KEEP static void heavy(int tenths)
{
    heavier(tenths + 1);
}

KEEP static void light(int tenths)
{
    work(tenths);
}

KEEP static void shares(void)
{
    heavy(sink + 1);
    light(sink + 1);
    FENCE();
}

static char text[1 << 20];

KEEP static size_t measure(const char *string)
{
    return strlen(string);
}

KEEP static void library(void)
{
    memset(text, 'x', sizeof text - 1);
    FOR_SECONDS(0.2) for (int i = 0; i < 8; i++) sink = (int)measure(text + sink % 2);
}

int main(int argc, char **argv)
{
    if (MODE("counts"))
        counts();
    if (MODE("ambiguous"))
        ambiguous();
    if (MODE("shares"))
        shares();
    if (MODE("library"))
        library();
    return 0;
}
