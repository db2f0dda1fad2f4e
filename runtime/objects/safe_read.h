/* Reading this process's memory at addresses that may be bad.  All of it is async-signal-safe.  */
#ifndef RUNTIME_OBJECTS_SAFE_READ_H
#define RUNTIME_OBJECTS_SAFE_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    READ_GRANULE = 4096 /* divides every page size, so a granule is readable whole or not at all */
};

/* Copy up to SIZE bytes, at most a granule, and say how many were readable.  */
size_t safe_read_some(void *to, uintptr_t from, size_t size);

static inline bool safe_read(void *to, uintptr_t from, size_t size)
{
    return safe_read_some(to, from, size) == size;
}

/* Try up to COUNT addresses, STRIDE apart, in one system call, and say how many in a row were
   readable.  It may stop early, but not before the first.  For memory that no other thread unmaps.
 */
size_t safe_read_probe(uintptr_t address, intptr_t stride, size_t count);

/* A copy of some memory, so that neighbouring reads share one system call.  */
struct window {
    uint8_t *bytes;
    size_t capacity;
    uintptr_t start;
    size_t size;
    bool lasting; /* no other thread can unmap the memory being read */
    int tid;      /* of the thread that reads, which saves a system call; or 0 */
    /* What the window held before its last move, if it was given BYTES for that.  */
    struct window_copy {
        uint8_t *bytes;
        uintptr_t start;
        size_t size;
    } earlier;
};

#define WINDOW_OVER(array) ((struct window){.bytes = (array), .capacity = sizeof(array)})

/* A window that shows the caller's own SIZE bytes at MEMORY, and nothing else.  */
static inline struct window window_in_place(const void *memory, size_t size)
{
    return (struct window){
        .bytes = (uint8_t *)memory, .start = (uintptr_t)memory, .size = size, .lasting = true};
}

static inline bool window_holds(const struct window *window, uintptr_t address, size_t size)
{
    uintptr_t offset = address - window->start;
    return offset <= window->size && size <= window->size - offset;
}

/* Move the window over the SIZE bytes at ADDRESS.  */
bool window_move(struct window *window, uintptr_t address, size_t size);

/* The next reads lie within SIZE bytes at ADDRESS.  If those fit, fetch them at once.  */
void window_expect(struct window *window, uintptr_t address, size_t size);

/* Move the window to ADDRESS, and fill it with up to SIZE bytes in few system calls.  Its memory
   must hold that many, which may be more than the capacity that it has for later moves.  */
void window_fill(struct window *window, uintptr_t address, size_t size);

static inline bool window_read(struct window *window, uintptr_t address, void *to, size_t size)
{
    if (!window_holds(window, address, size) && !window_move(window, address, size))
        return false;
    __builtin_memcpy(to, window->bytes + (address - window->start), size);
    return true;
}

static inline bool window_word(struct window *window, uintptr_t address, uintptr_t *word)
{
    return window_read(window, address, word, sizeof *word);
}

/* A position in a table.  After its first failure it yields zeros, so a record needs one check.  */
struct reader {
    struct window *window;
    uintptr_t at;
    uintptr_t end;
    bool failed;
};

/* SIZE is 1, 2, 4 or 8.  Values wider than an address are truncated.  */
uintptr_t reader_unsigned(struct reader *reader, size_t size);
intptr_t reader_signed(struct reader *reader, size_t size);
uintptr_t reader_uleb(struct reader *reader);
intptr_t reader_sleb(struct reader *reader);
void reader_skip(struct reader *reader, uintptr_t size);

static inline bool reader_more(const struct reader *reader)
{
    return !reader->failed && reader->at < reader->end;
}

/* The low BITS bits of VALUE as a two's complement number.  */
static inline intptr_t sign_extend(uintptr_t value, unsigned bits)
{
    unsigned spare = (unsigned)sizeof value * 8 - bits;
    return (intptr_t)(value << spare) >> spare;
}

#endif
