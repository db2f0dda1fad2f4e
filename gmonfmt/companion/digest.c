#include "gmonfmt/companion/digest.h"

#include "gmonfmt/companion/companion_wire.h"

#include <elf.h>

enum {
    /* Of a larger segment only evenly spaced blocks are read, to keep a program's exit quick.  */
    MOST_BLOCKS = 1024
};

uint64_t digest_add(uint64_t digest, const struct elf_segment *segment,
                    const struct digest_source *source)
{
    if (segment->type != PT_LOAD || (segment->flags & PF_W))
        return digest;
    uint64_t size = segment->file_size;
    uint64_t step = (size / DIGEST_BLOCK / MOST_BLOCKS + 1) * DIGEST_BLOCK;
    /* strip changes the headers.  */
    uint64_t at = segment->offset < source->headers_end ? source->headers_end - segment->offset : 0;
    for (; digest && at < size; at += step) {
        size_t length = size - at < DIGEST_BLOCK ? (size_t)(size - at) : DIGEST_BLOCK;
        const uint8_t *bytes = source->read(source->data, segment, at, length);
        digest = bytes ? (digest * 3 + companion_checksum(bytes, length)) | 1 : 0;
    }
    return digest;
}

static const uint8_t *read_file(void *unused, const struct elf_segment *segment, uint64_t offset,
                                size_t size)
{
    (void)unused;
    (void)size;
    return segment->data ? segment->data + offset : NULL;
}

uint64_t digest_of_file(const struct elf_file *elf)
{
    size_t header_size = elf->pointer_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    struct digest_source source = {
        elf->segments_offset + (uint64_t)elf->segment_count * header_size, read_file, NULL};
    uint64_t digest = DIGEST_START;
    struct elf_segment segment;
    for (uint32_t i = 0; elf_segment(elf, i, &segment); i++)
        digest = digest_add(digest, &segment, &source);
    return digest;
}
