/* gcc splits the rare body of guarded off as guarded.part.0, to inline the test before it.  */
#include <stdio.h>

static volatile int total;

void guarded(int count)
{
    if (__builtin_expect(count % 10, 1))
        return;
    for (int i = 0; i < count; i++) {
        fprintf(stderr, "%d of ", i);
        fprintf(stderr, "%d, ", count);
        fprintf(stderr, "total %d\n", total += i);
        fflush(stderr);
        fflush(stdout);
    }
}

int main(int argc, char **argv)
{
    void (*volatile call)(int) = guarded;
    for (int i = 0; i < 100; i++)
        call(i);
    for (int i = 1; i < argc; i++) {
        guarded(argv[i][0]);
        guarded(argv[i][1]);
    }
    return 0;
}
