/* Files for the drivers of gmonfmt, in blocks of their exact size so that an overrun shows.  */
#ifndef WHOLE_FILE_H
#define WHOLE_FILE_H

#include "workload.h"

#include <stdint.h>

struct whole_file {
    uint8_t *data;
    size_t size;
};

static inline struct whole_file copy_of(const uint8_t *data, size_t size)
{
    struct whole_file copy = {malloc(size ? size : 1), size};
    CHECK(copy.data != NULL);
    memcpy(copy.data, data, size);
    return copy;
}

static inline struct whole_file read_whole(const char *path)
{
    FILE *stream = fopen(path, "rb");
    CHECK(stream != NULL && fseek(stream, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(stream);
    struct whole_file file = {malloc(size ? size : 1), size};
    CHECK(file.data != NULL && fseek(stream, 0, SEEK_SET) == 0);
    CHECK(fread(file.data, 1, size, stream) == size && fclose(stream) == 0);
    return file;
}

#endif
