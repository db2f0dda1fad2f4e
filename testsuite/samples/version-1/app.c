/* The program that wrote this sample.  -DLIBRARY gives libplugin.so.  */
#include <pthread.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wattributes"
#define KEEP __attribute__((noipa))

#ifdef LIBRARY
static inline int twice(int value)
{
    for (volatile int i = 0; i < 200000; i++) {
    }
    return 2 * value;
}

int plugin_work(int value)
{
    return twice(value) + twice(value + 1);
}
#else
int plugin_work(int value);

KEEP void leaf(int turns)
{
    for (volatile int i = 0; i < turns; i++) {
    }
}

KEEP void nap(void)
{
    usleep(200000);
}

KEEP void *worker(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < 5000000; i++)
        leaf(40);
    return NULL;
}

int main(void)
{
    pthread_t left, right;
    pthread_create(&left, NULL, worker, "left");
    pthread_create(&right, NULL, worker, "right");
    pthread_join(left, NULL);
    pthread_join(right, NULL);
    for (int i = 0; i < 1000; i++)
        plugin_work(i);
    nap();
    return 0;
}
#endif
