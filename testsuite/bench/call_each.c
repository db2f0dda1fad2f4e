/* Usage: app COUNT.  Call each of the first COUNT generated functions once.  */
#include "workload.h"

#include <stdint.h>

/* Relative to the table, so that loading a large program does not begin with relocating it.  */
extern const int32_t offsets[];

int main(int argc, char **argv)
{
    long count = NUMBER(1, 1);
    for (long i = 0; i < count; i++)
        ((void (*)(void))((intptr_t)offsets + offsets[i]))();
    return 0;
}
