#include "reporter/util/alloc.h"

#include "reporter/util/diag.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void out_of_memory(void)
{
    fputs(PROGRAM_NAME ": out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xvformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xformat(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two.  */
    if ((count & (count - 1)) == 0) {
        size_t bytes = 0;
        if (__builtin_mul_overflow(count ? count * 2 : 1, size, &bytes))
            out_of_memory();
        items = checked(realloc(items, bytes));
    }
    memset((char *)items + count * size, 0, size);
    return items;
}

void *array_trim(void *items, size_t count, size_t size)
{
    size_t capacity = 1;
    while (capacity < count)
        capacity *= 2;
    return items ? checked(realloc(items, capacity * size)) : NULL;
}

void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
