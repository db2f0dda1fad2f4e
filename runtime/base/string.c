/* The runtime's private <string.h>.  libc's versions use vector registers, are bound late, and may
   be replaced by instrumented ones.  These become local symbols when the runtime is linked.  */
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
void *memchr(const void *bytes, int byte, size_t size);
size_t strlen(const char *string);
int strcmp(const char *left, const char *right);
int strncmp(const char *left, const char *right, size_t size);
char *strchr(const char *string, int character);
char *strrchr(const char *string, int character);
#pragma GCC visibility pop

typedef uintptr_t __attribute__((may_alias, aligned(1))) word_t;

/* Copies upward, which memmove relies on.  */
void *memcpy(void *to, const void *from, size_t size)
{
    size_t i = 0;
    for (; i + sizeof(word_t) <= size; i += sizeof(word_t))
        *(word_t *)((char *)to + i) = *(const word_t *)((const char *)from + i);
    for (; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memmove(void *to, const void *from, size_t size)
{
    if ((uintptr_t)to - (uintptr_t)from >= size)
        return memcpy(to, from, size);
    while (size--)
        ((char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    size_t i = 0;
    for (; i + sizeof(word_t) <= size; i += sizeof(word_t))
        *(word_t *)((char *)to + i) = UINTPTR_MAX / UINT8_MAX * (uint8_t)byte;
    for (; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const uint8_t *a = left;
    const uint8_t *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

void *memchr(const void *bytes, int byte, size_t size)
{
    for (const uint8_t *at = bytes; size--; at++)
        if (*at == (uint8_t)byte)
            return (void *)at;
    return NULL;
}

size_t strlen(const char *string)
{
    size_t length = 0;
    while (string[length])
        length++;
    return length;
}

int strncmp(const char *left, const char *right, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i] || !left[i])
            return (uint8_t)left[i] - (uint8_t)right[i];
    return 0;
}

int strcmp(const char *left, const char *right)
{
    return strncmp(left, right, SIZE_MAX);
}

char *strchr(const char *string, int character)
{
    return memchr(string, character, strlen(string) + 1);
}

char *strrchr(const char *string, int character)
{
    for (size_t i = strlen(string) + 1; i--;)
        if (string[i] == (char)character)
            return (char *)string + i;
    return NULL;
}
