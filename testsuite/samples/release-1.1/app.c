/* The program that wrote this sample.  It works alone, then on two threads that share a lock, and
   then waits on a pipe for a child.  */
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wattributes"
#define KEEP __attribute__((noipa))
#define SPIN(turns) for (volatile long turn = 0; turn < (turns); turn++)

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

/* Counts down, with no unwind table.  */
void bare(long turns);
__asm__(".text; .type bare, @function; bare: dec %rdi; jnz bare; ret; .size bare, . - bare");

KEEP void prepare(void)
{
    bare(600000000);
    __asm__("");
}

KEEP void load(void)
{
    static char zeros[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 3000 && read(fd, zeros, sizeof zeros) > 0; i++) {
    }
}

KEEP void rebuild(void)
{
    SPIN(30000000);
}

KEEP void *worker(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < 5; i++) {
        pthread_mutex_lock(&table_lock);
        rebuild();
        pthread_mutex_unlock(&table_lock);
    }
    return NULL;
}

/* Its frame has no fixed size, so the stack of a thread that is blocked here must be searched.  */
KEEP void nap(int size)
{
    volatile char room[size];
    room[0] = 0;
    usleep(room[0] + 100000);
    room[0] = 1;
}

KEEP int await_child(void)
{
    int ends[2];
    char byte;
    if (pipe(ends) != 0)
        return 1;
    if (fork() == 0) {
        nap(64);
        execl("/bin/true", "true", (char *)NULL);
    }
    close(ends[1]);
    return read(ends[0], &byte, 1) != 0 || wait(NULL) < 0;
}

int main(void)
{
    pthread_t left, right;
    prepare();
    load();
    pthread_create(&left, NULL, worker, "left");
    pthread_create(&right, NULL, worker, "right");
    pthread_join(left, NULL);
    pthread_join(right, NULL);
    return await_child();
}
