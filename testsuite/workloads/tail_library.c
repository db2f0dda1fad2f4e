/* With -DLIBRARY, a library whose functions end in jumps; else a program that calls them.  */
#include "workload.h"

void outer(void);
void apply(void (*function)(void));

#ifdef LIBRARY
KEEP void inner(void)
{
    BURN(0.05);
}

KEEP void outer(void)
{
    inner();
}

KEEP void apply(void (*function)(void))
{
    function();
}
#else
KEEP void callback(void)
{
    FENCE();
}

KEEP void wrapper(void)
{
    outer();
}

int main(void)
{
    for (int i = 0; i < 3; i++) {
        wrapper();
        apply(callback);
    }
    outer();
    return 0;
}
#endif
