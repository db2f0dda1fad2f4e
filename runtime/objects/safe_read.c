#include "runtime/objects/safe_read.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>

enum {
    WORD_BITS = sizeof(uintptr_t) * 8,
    KERNEL_SIGSET_SIZE = 8,
    MOST_PARTS = 8, /* the kernel takes this many without allocating */
    MOST_PROBES = 32,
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

static size_t probe_and_copy(uint8_t *to, const struct iovec *parts, size_t count)
{
    size_t done = 0;
    for (size_t i = 0; i < count && granule_readable((uintptr_t)parts[i].iov_base); i++) {
        memcpy(to + done, parts[i].iov_base, parts[i].iov_len);
        done += parts[i].iov_len;
    }
    return done;
}

/* The pipe is not kept, since the program may close or count its descriptors.  */
static size_t copy_through_pipe(uint8_t *to, const struct iovec *parts, size_t count)
{
    int ends[2] = {-1, -1};
    if (SYS(pipe2, ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return probe_and_copy(to, parts, count);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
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

/* Each of the PARTS, which add up to SIZE bytes, lies within a granule.  */
static size_t copy_parts(void *to, size_t size, const struct iovec *parts, size_t count,
                         bool lasting, int tid)
{
    if (!atomic_load_explicit(&kernel_refuses, memory_order_relaxed)) {
        /* The process's id would not do: it names the first thread, which may have ended.  */
        struct iovec local = {to, size};
        long copied = SYS(process_vm_readv, tid ? tid : SYS(gettid), &local, 1, parts, count, 0);
        if (copied >= 0)
            return (size_t)copied;
        if (copied == -EFAULT || copied == -ENOMEM || copied == -EINTR)
            return 0;
        atomic_store_explicit(&kernel_refuses, true, memory_order_relaxed);
    }
    return lasting ? probe_and_copy(to, parts, count) : copy_through_pipe(to, parts, count);
}

/* SIZE is at most MOST_PARTS - 1 granules.  */
static size_t copy(void *to, uintptr_t from, size_t size, bool lasting, int tid)
{
    /* process_vm_readv may copy each part whole or not at all, so split at each granule's end.  */
    struct iovec parts[MOST_PARTS];
    size_t count = 0;
    for (size_t done = 0; done < size; done += parts[count++].iov_len)
        parts[count] =
            (struct iovec){(void *)(from + done),
                           (size_t)least(size - done, READ_GRANULE - (from + done) % READ_GRANULE)};
    return copy_parts(to, size, parts, count, lasting, tid);
}

size_t safe_read_probe(uintptr_t address, intptr_t stride, size_t count)
{
    struct iovec parts[MOST_PROBES];
    uint8_t bytes[MOST_PROBES];
    count = (size_t)least(count, MOST_PROBES);
    for (size_t i = 0; i < count; i++)
        parts[i] = (struct iovec){(void *)(address + i * (uintptr_t)stride), 1};
    return count ? copy_parts(bytes, count, parts, count, true, 0) : 0;
}

size_t safe_read_some(void *to, uintptr_t from, size_t size)
{
    return copy(to, from, size, false, 0);
}

static void swap_copies(struct window *window)
{
    struct window_copy earlier = window->earlier;
    window->earlier = (struct window_copy){window->bytes, window->start, window->size};
    window->bytes = earlier.bytes;
    window->start = earlier.start;
    window->size = earlier.size;
}

bool window_move(struct window *window, uintptr_t address, size_t size)
{
    if (window->earlier.bytes) {
        swap_copies(window);
        if (window_holds(window, address, size))
            return true;
    }
    size_t back = address % READ_GRANULE;
    if (back > WINDOW_LOOK_BACK)
        back = WINDOW_LOOK_BACK;
    window->start = address - back;
    window->size =
        copy(window->bytes, window->start, window->capacity, window->lasting, window->tid);
    return window->size >= back + size;
}

void window_expect(struct window *window, uintptr_t address, size_t size)
{
    if (window->capacity > WINDOW_LOOK_BACK && size <= window->capacity - WINDOW_LOOK_BACK &&
        !window_holds(window, address, size))
        window_move(window, address, size);
}

void window_fill(struct window *window, uintptr_t address, size_t size)
{
    window->start = address;
    window->size = 0;
    for (bool readable = true; readable && window->size < size;) {
        size_t wanted = (size_t)least(size - window->size, (size_t)(MOST_PARTS - 1) * READ_GRANULE);
        size_t copied = copy(window->bytes + window->size, address + window->size, wanted,
                             window->lasting, window->tid);
        window->size += copied;
        readable = copied == wanted;
    }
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
