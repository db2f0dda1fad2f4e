/* What the companion's writer and reader agree on.  mtgmon.out(5) describes it.  */
#ifndef GMONFMT_COMPANION_COMPANION_WIRE_H
#define GMONFMT_COMPANION_COMPANION_WIRE_H

#include <stddef.h>
#include <stdint.h>

#define COMPANION_MAGIC "\177mtgmon\n"

enum {
    COMPANION_MAGIC_SIZE = 8,
    COMPANION_VERSION = 1
};

/* The header's fields, each of eight bytes, by offset.  */
enum {
    HEADER_VERSION = 8,
    HEADER_CHECKSUM = 16, /* of all that follows it */
    HEADER_IMAGE_SIZE = 24,
    HEADER_GMON_SIZE = 32,
    HEADER_GMON_CHECKSUM = 40,
    HEADER_SIZE = 48,
    HEADER_TIE_SIZE = HEADER_SIZE - HEADER_GMON_SIZE /* the fields that describe gmon.out */
};

enum companion_tag {
    TAG_PROCESS = 1,
    TAG_OBJECT,
    TAG_THREAD,
    /* These add to the thread record before them.  */
    TAG_NODE_FLAGS,
    TAG_SAMPLING,
    TAG_TIMELINE, /* or to the process record, if no thread's comes between */
    TAG_LOCK_USES,
    /* The process's, wherever it stands.  */
    TAG_LOCKS
};

uint64_t companion_checksum(const uint8_t *bytes, size_t size);

#endif
