/* An IFUNC resolver runs during relocation: before any constructor and, in a static program, before
   there is thread-local storage.  */
#include "workload.h"

KEEP int chosen(void)
{
    return 7;
}

KEEP int (*resolve(void))(void)
{
    return chosen;
}

int indirect(void) __attribute__((ifunc("resolve")));

int main(void)
{
    CHECK(indirect() == 7);
    return 0;
}
