/* Print what this program was compiled by, and what it runs with.  */
#include <gnu/libc-version.h>
#include <stdio.h>

int main(void)
{
#ifdef __clang__
    printf("clang %d", __clang_major__);
#else
    printf("gcc %d", __GNUC__);
#endif
    printf(", glibc %s\n", gnu_get_libc_version());
    return 0;
}
