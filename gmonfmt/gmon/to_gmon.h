/* Makes a gmon.out from a companion image, moving addresses so that GNU gprof credits the right
   functions (see ../README).  No malloc or stdio, and under 32 KiB of stack.  */
#ifndef GMONFMT_GMON_TO_GMON_H
#define GMONFMT_GMON_TO_GMON_H

#include "gmonfmt/companion/companion.h"

struct to_gmon_input {
    /* A companion image, finished or lacking only companion_finish.  */
    const uint8_t *image;
    size_t image_size;
    /* Finished images, back to back.  Those of the same executable and clock are added in.  */
    struct companion_image others;
    /* The executable's file.  If it is missing or stripped, addresses are written as recorded.  */
    const uint8_t *executable;
    size_t executable_size;
    unsigned pointer_size;
    bool big_endian;
    bool raw;       /* write addresses as recorded */
    uint64_t nonce; /* tells this gmon.out from any other with the same contents */
};

/* Append the gmon.out for INPUT to GMON.  False if memory ran out, or the image is damaged or
   claims more than GMON_MOST_BYTES can hold.  */
bool companion_to_gmon(struct buffer *gmon, const struct to_gmon_input *input);

#endif
