#include "runtime/base/text.h"

#include <errno.h>
#include <string.h>

void text_add_bytes(struct text *text, const char *bytes, size_t size)
{
    size_t room = text->size - text->length - 1;
    if (size > room) {
        size = room;
        text->overflowed = true;
    }
    memcpy(text->string + text->length, bytes, size);
    text->length += size;
    text->string[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_number(struct text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_add_bytes(text, digits + first, sizeof digits - first);
}

bool text_parse_number(const char **string, unsigned base, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    const char *start = *string;
    const char *digit = NULL;
    for (*number = 0; (digit = memchr(digits, **string, base)); ++*string)
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, (uint64_t)(digit - digits), number))
            return false;
    return *string != start;
}

const char *text_after(const char *string, const char *word)
{
    size_t length = strlen(word);
    for (; *string; string++)
        if (strncmp(string, word, length) == 0)
            return string + length;
    return "";
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *text_of_error(long error)
{
    static const char *const texts[] = {
        [EPERM] = "Operation not permitted",
        [ENOENT] = "No such file or directory",
        [EIO] = "Input/output error",
        [EAGAIN] = "Resource temporarily unavailable",
        [ENOMEM] = "Cannot allocate memory",
        [EACCES] = "Permission denied",
        [EBUSY] = "Device or resource busy",
        [EEXIST] = "Something other than a file has that name",
        [ENOTDIR] = "Not a directory",
        [EISDIR] = "Is a directory",
        [EINVAL] = "Invalid argument",
        [ENFILE] = "Too many open files in system",
        [EMFILE] = "Too many open files",
        [EFBIG] = "File too large",
        [ENOSPC] = "No space left on device",
        [EROFS] = "Read-only file system",
        [ENAMETOOLONG] = "File name too long",
        [ENOSYS] = "Function not implemented",
        [ELOOP] = "Too many levels of symbolic links",
        [ESTALE] = "Stale file handle",
        [EDQUOT] = "Disk quota exceeded",
    };
    bool known = (size_t)error < sizeof texts / sizeof *texts && texts[error];
    return known ? texts[error] : "Refused by the kernel";
}
