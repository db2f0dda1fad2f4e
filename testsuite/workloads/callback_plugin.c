/* A plugin that works and calls back, in a frame of SIZE bytes and a constructor.  Builds with
   sizes of a kind have the same code addresses, and different unwind tables.  */
#include "workload.h"

#ifndef SIZE
#define SIZE 200
#endif

__attribute__((constructor)) static void prepare(void)
{
    for (int i = 0; i < 20000; i++)
        FENCE();
}

void call_back(void (*function)(long))
{
    char bytes[SIZE];
    for (int i = 0; i < 50000; i++)
        __asm__ volatile("" : : "r"(bytes) : "memory");
    function(50000);
    FENCE();
}
