/* Four forked workers call serve 100 times each, and their parent waits for them.  */
#include "workload.h"

#include <sys/wait.h>

enum {
    WORKERS = 4,
    REQUESTS = 100
};

static volatile int served;

KEEP void serve(void)
{
    served++;
}

int main(void)
{
    for (int i = 0; i < WORKERS; i++) {
        if (fork() == 0) {
            for (int k = 0; k < REQUESTS; k++)
                serve();
            return 0;
        }
    }
    for (int i = 0, status; i < WORKERS; i++)
        CHECK(wait(&status) > 0 && status == 0);
    return 0;
}
