/* A compressed section, unpacked as far as it is read, by the system's zlib or libzstd.

   Nearly every profile has a few frames in libc, whose debug info unpacks to many megabytes.
   So a zlib stream is inflated only up to the bytes asked for, and what it passes on the way is
   not kept.  */
#ifndef REPORTER_DWARF_PACKED_H
#define REPORTER_DWARF_PACKED_H

#include <stddef.h>
#include <stdint.h>

enum packing {
    PACKING_ZLIB = 1, /* as in ELF's ch_type */
    PACKING_ZSTD = 2
};

struct packed;

/* INPUT lies in a read-only mapping of a file, and should unpack to SIZE bytes, at least one.  */
struct packed *packed_new(uint32_t packing, const uint8_t *input, size_t input_size, size_t size);
void packed_free(struct packed *packed);

/* The start of the unpacked section, in which the bytes from OFFSET up to END are now valid and
   stay so.  On failure NULL, with the reason in *CAUSE.  */
const uint8_t *packed_read(struct packed *packed, size_t offset, size_t end, const char **cause);

#endif
