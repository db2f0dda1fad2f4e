/* Tells two builds of an object apart where it has no build ID.  The digest covers the segments
   that are loaded and not writable, so it is the same in memory as in the file, stripped or not.
   mtgmon.out(5) defines it.  Zero is no digest.  */
#ifndef GMONFMT_COMPANION_DIGEST_H
#define GMONFMT_COMPANION_DIGEST_H

#include "gmonfmt/symbols/elf_file.h"

enum {
    DIGEST_START = 1,
    DIGEST_BLOCK = 4096
};

struct digest_source {
    uint64_t headers_end; /* the file offset after the program headers */
    /* SIZE bytes, at most a block, from OFFSET within SEGMENT; NULL if they cannot be read.  */
    const uint8_t *(*read)(void *data, const struct elf_segment *segment, uint64_t offset,
                           size_t size);
    void *data;
};

/* Carry DIGEST, at first DIGEST_START, over the next of an object's segments.  */
uint64_t digest_add(uint64_t digest, const struct elf_segment *segment,
                    const struct digest_source *source);

uint64_t digest_of_file(const struct elf_file *elf);

#endif
