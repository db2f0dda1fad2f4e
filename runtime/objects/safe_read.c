#include "runtime/objects/safe_read.h"

#include "runtime/base/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>

enum {
    WORD_BITS = sizeof(uintptr_t) * 8,
    KERNEL_SIGSET_SIZE = 8,
    WINDOW_LOOK_BACK = 128 /* a frame's saved registers are not read in ascending order */
};

static atomic_bool kernel_refuses;

/* Probe with an invalid rt_sigprocmask call.  The kernel reads the mask before it checks the first
   argument, so the error tells whether ADDRESS is readable.  */
static bool granule_readable(uintptr_t address)
{
    uintptr_t granule = address & -(uintptr_t)READ_GRANULE;
    return granule && SYS(rt_sigprocmask, -1, granule, 0, KERNEL_SIGSET_SIZE) == -EINVAL;
}

static size_t probe_and_copy(uint8_t *to, const struct iovec parts[2])
{
    size_t done = 0;
    for (int i = 0; i < 2 && parts[i].iov_len; i++) {
        if (!granule_readable((uintptr_t)parts[i].iov_base))
            break;
        memcpy(to + done, parts[i].iov_base, parts[i].iov_len);
        done += parts[i].iov_len;
    }
    return done;
}

/* The pipe is not kept, since the program may close or count its descriptors.  */
static size_t copy_through_pipe(uint8_t *to, const struct iovec parts[2])
{
    int ends[2] = {-1, -1};
    if (SYS(pipe2, ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return probe_and_copy(to, parts);
    size_t done = 0;
    for (int i = 0; i < 2 && parts[i].iov_len; i++) {
        long size = (long)parts[i].iov_len;
        if (SYS(write, ends[1], parts[i].iov_base, size) != size ||
            SYS(read, ends[0], to + done, size) != size)
            break;
        done += parts[i].iov_len;
    }
    SYS(close, ends[0]);
    SYS(close, ends[1]);
    return done;
}

static size_t copy(void *to, uintptr_t from, size_t size, bool lasting)
{
    /* process_vm_readv may copy each part whole or not at all, so split at the granule's end.  */
    size_t first = READ_GRANULE - from % READ_GRANULE;
    if (first > size)
        first = size;
    struct iovec parts[2] = {{(void *)from, first}, {(void *)(from + first), size - first}};
    if (!atomic_load_explicit(&kernel_refuses, memory_order_relaxed)) {
        /* The process's id would not do: it names the first thread, which may have ended.  */
        struct iovec local = {to, size};
        long copied = SYS(process_vm_readv, SYS(gettid), &local, 1, parts, 2, 0);
        if (copied >= 0)
            return (size_t)copied;
        if (copied == -EFAULT || copied == -ENOMEM || copied == -EINTR)
            return 0;
        atomic_store_explicit(&kernel_refuses, true, memory_order_relaxed);
    }
    return lasting ? probe_and_copy(to, parts) : copy_through_pipe(to, parts);
}

size_t safe_read_some(void *to, uintptr_t from, size_t size)
{
    return copy(to, from, size, false);
}

bool window_move(struct window *window, uintptr_t address, size_t size)
{
    size_t back = address % READ_GRANULE;
    if (back > WINDOW_LOOK_BACK)
        back = WINDOW_LOOK_BACK;
    window->start = address - back;
    window->size = copy(window->bytes, window->start, window->capacity, window->lasting);
    return window->size >= back + size;
}

uintptr_t reader_unsigned(struct reader *reader, size_t size)
{
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "every port is little-endian");
    uint64_t value = 0;
    uintptr_t at = reader->at;
    reader_skip(reader, size);
    if (!reader->failed && !window_read(reader->window, at, &value, size))
        reader->failed = true;
    return (uintptr_t)value;
}

intptr_t reader_signed(struct reader *reader, size_t size)
{
    uintptr_t value = reader_unsigned(reader, size);
    return size < sizeof value ? sign_extend(value, (unsigned)size * 8) : (intptr_t)value;
}

static uintptr_t read_leb(struct reader *reader, unsigned *bits)
{
    uintptr_t value = 0;
    for (*bits = 0; *bits < 70;) {
        uintptr_t byte = reader_unsigned(reader, 1);
        if (*bits < WORD_BITS)
            value |= (byte & 0x7f) << *bits;
        *bits += 7;
        if (!(byte & 0x80))
            return value;
    }
    reader->failed = true;
    return 0;
}

uintptr_t reader_uleb(struct reader *reader)
{
    unsigned bits;
    return read_leb(reader, &bits);
}

intptr_t reader_sleb(struct reader *reader)
{
    unsigned bits;
    uintptr_t value = read_leb(reader, &bits);
    return bits < WORD_BITS ? sign_extend(value, bits) : (intptr_t)value;
}

void reader_skip(struct reader *reader, uintptr_t size)
{
    if (reader->at > reader->end || size > reader->end - reader->at)
        reader->failed = true;
    else
        reader->at += size;
}
