/* Memory for the reporter.  Nothing here returns NULL: running out ends mtgprof with a message.  */
#ifndef REPORTER_ALLOC_H
#define REPORTER_ALLOC_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, arguments_at)                                                       \
    __attribute__((format(printf, format_at, arguments_at)))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For code that has found memory lacking by other means.  */
_Noreturn void out_of_memory(void);

/* COUNT zeroed items of SIZE bytes.  */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xformat(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *xvformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
    __attribute__((returns_nonnull));

/* ITEMS, perhaps moved, with a zeroed item after its first COUNT.  An array's capacity follows from
   its count, so it must begin as NULL and grow only through this function.  */
void *array_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Add a zeroed item to the array ITEMS of COUNT items, and yield its address.  */
#define APPEND(items, count)                                                                       \
    ((items) = array_grow((items), (count), sizeof *(items)), &(items)[(count)++])

/* ITEMS, perhaps moved, without the capacity that it had for more than its first COUNT.  */
void *array_trim(void *items, size_t count, size_t size);

/* qsort, for arrays that may be empty and null.  */
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* For comparison functions: negative, zero or positive as A is below, at or above B.  */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
