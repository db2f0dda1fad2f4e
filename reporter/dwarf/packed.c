#include "reporter/dwarf/packed.h"

#include "gmonfmt/base/pages.h"
#include "reporter/util/alloc.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 15,
    CHUNKS_PER_BOOKMARK = 16, /* a bookmark holds about 40 KB */
    /* A chunk passed this often is kept, which bounds the work whatever the order of reads.  */
    KEPT = 3
};

static const char DAMAGED[] = "compressed data is damaged";

/* zlib's z_stream, spelled out so that building needs no zlib.  It must not move once in use.  */
struct stream {
    const uint8_t *next_in;
    unsigned avail_in;
    unsigned long total_in;
    uint8_t *next_out;
    unsigned avail_out;
    unsigned long total_out;
    void *message, *state, *allocate, *release, *opaque;
    int data_type;
    unsigned long adler, reserved;
};

struct packed {
    uint32_t packing;
    const uint8_t *input;
    size_t input_size;
    uint8_t *output; /* pages that are never written take no memory */
    size_t size;
    size_t chunk_count;
    uint8_t *passes; /* by chunk: how often it was inflated, or KEPT */
    const char *failure;
    struct stream stream;
    size_t next_chunk;        /* where STREAM stands */
    struct stream *bookmarks; /* the stream as it stood at every so many chunks */
    size_t bookmark_count;
};

static struct {
    int (*init)(struct stream *, const char *version, int stream_size);
    int (*inflate)(struct stream *, int flush);
    int (*copy)(struct stream *to, struct stream *from);
    int (*end)(struct stream *);
} zlib;

static bool load_zlib(void)
{
    void *library = dlopen("libz.so.1", RTLD_LAZY);
    return library && (zlib.init = dlsym(library, "inflateInit_")) &&
           (zlib.inflate = dlsym(library, "inflate")) &&
           (zlib.copy = dlsym(library, "inflateCopy")) && (zlib.end = dlsym(library, "inflateEnd"));
}

static const char *start_zlib(struct packed *packed)
{
    if (!load_zlib())
        return "it is compressed, and libz.so.1 cannot be loaded";
    packed->bookmarks =
        xcalloc(packed->chunk_count / CHUNKS_PER_BOOKMARK + 1, sizeof *packed->bookmarks);
    packed->stream.next_in = packed->input;
    return zlib.init(&packed->stream, "1", sizeof packed->stream) ? "zlib cannot start" : NULL;
}

/* libzstd cannot copy a stream, and is fast enough to do without.  */
static const char *unpack_zstd(struct packed *packed)
{
    void *library = dlopen("libzstd.so.1", RTLD_LAZY);
    size_t (*decompress)(void *, size_t, const void *, size_t) =
        library ? dlsym(library, "ZSTD_decompress") : NULL;
    if (!decompress)
        return "it is compressed, and libzstd.so.1 cannot be loaded";
    size_t size = decompress(packed->output, packed->size, packed->input, packed->input_size);
    return size == packed->size ? NULL : DAMAGED;
}

struct packed *packed_new(uint32_t packing, const uint8_t *input, size_t input_size, size_t size)
{
    struct packed *packed = xcalloc(1, sizeof *packed);
    packed->packing = packing;
    packed->input = input;
    packed->input_size = input_size;
    packed->size = size;
    packed->chunk_count = (size - 1) / CHUNK_SIZE + 1;
    packed->passes = xcalloc(packed->chunk_count, 1);
    packed->output = pages_new(size);
    if (!packed->output)
        packed->failure = "there is not enough memory to unpack it";
    else if (packing == PACKING_ZLIB)
        packed->failure = start_zlib(packed);
    else if (packing == PACKING_ZSTD)
        packed->failure = unpack_zstd(packed);
    else
        packed->failure = "it is compressed in an unknown way";
    return packed;
}

void packed_free(struct packed *packed)
{
    if (!packed)
        return;
    if (packed->stream.state)
        zlib.end(&packed->stream);
    for (size_t i = 0; i < packed->bookmark_count; i++)
        zlib.end(&packed->bookmarks[i]);
    if (packed->output)
        pages_free(packed->output, packed->size);
    free(packed->bookmarks);
    free(packed->passes);
    free(packed);
}

/* The file's pages that were read count as our memory until the kernel is told otherwise.  */
static void release_input(const struct packed *packed)
{
    size_t into_page = (uintptr_t)packed->input % (size_t)getpagesize();
    madvise((void *)(packed->input - into_page), into_page + packed->input_size, MADV_DONTNEED);
}

static bool inflate_chunk(struct packed *packed, bool wanted)
{
    size_t chunk = packed->next_chunk++;
    struct stream *stream = &packed->stream;
    if (chunk == packed->bookmark_count * CHUNKS_PER_BOOKMARK) {
        if (zlib.copy(&packed->bookmarks[packed->bookmark_count], stream))
            return false;
        packed->bookmark_count++;
        release_input(packed);
    }
    uint8_t *passes = &packed->passes[chunk];
    uint8_t discarded[CHUNK_SIZE];
    bool keep = *passes < KEPT && (wanted || ++*passes == KEPT);
    size_t output_left = packed->size - chunk * CHUNK_SIZE;
    size_t input_left = packed->input_size - (size_t)(stream->next_in - packed->input);
    stream->next_out = keep ? packed->output + chunk * CHUNK_SIZE : discarded;
    stream->avail_out = output_left < CHUNK_SIZE ? (unsigned)output_left : CHUNK_SIZE;
    stream->avail_in = input_left < UINT_MAX ? (unsigned)input_left : UINT_MAX;
    int status = zlib.inflate(stream, 0);
    stream->next_out = NULL;
    if (keep)
        *passes = KEPT;
    return status >= 0 && stream->avail_out == 0;
}

static bool reach_chunk(struct packed *packed, size_t chunk)
{
    size_t bookmark = chunk / CHUNKS_PER_BOOKMARK;
    if (bookmark >= packed->bookmark_count)
        bookmark = packed->bookmark_count ? packed->bookmark_count - 1 : 0;
    if (packed->next_chunk > chunk || packed->next_chunk < bookmark * CHUNKS_PER_BOOKMARK) {
        zlib.end(&packed->stream);
        if (zlib.copy(&packed->stream, &packed->bookmarks[bookmark]))
            return false;
        packed->next_chunk = bookmark * CHUNKS_PER_BOOKMARK;
    }
    while (packed->next_chunk <= chunk)
        if (!inflate_chunk(packed, packed->next_chunk == chunk))
            return false;
    return true;
}

const uint8_t *packed_read(struct packed *packed, size_t offset, size_t end, const char **cause)
{
    if (packed->packing == PACKING_ZLIB)
        for (size_t i = offset / CHUNK_SIZE; !packed->failure && i * CHUNK_SIZE < end; i++)
            if (packed->passes[i] != KEPT && !reach_chunk(packed, i))
                packed->failure = DAMAGED;
    *cause = packed->failure;
    return packed->failure ? NULL : packed->output;
}
