/* Attribute values: the many forms on disk, reduced to a few kinds.  */
#ifndef REPORTER_DWARF_FORM_H
#define REPORTER_DWARF_FORM_H

#include "gmonfmt/base/cursor.h"

/* What the size of a value depends on.  */
struct encoding {
    uint16_t version;
    uint8_t offset_size;
    uint8_t address_size;
};

enum value_kind {
    VALUE_NONE, /* absent, or of no use here */
    VALUE_NUMBER,
    VALUE_ADDRESS,
    VALUE_ADDRESS_INDEX,
    VALUE_STRING,
    VALUE_STRING_OFFSET,
    VALUE_STRING_INDEX,
    VALUE_LINE_STRING_OFFSET,
    VALUE_SHARED_STRING_OFFSET,
    VALUE_UNIT_REFERENCE,
    VALUE_FILE_REFERENCE,
    VALUE_SHARED_REFERENCE,
    VALUE_RANGES_INDEX,
};

struct value {
    enum value_kind kind;
    union {
        uint64_t number;
        const char *string; /* VALUE_STRING */
    };
};

/* Read one value of FORM.  An unknown form fails the cursor, as its size is unknown too.  */
struct value form_read(struct cursor *c, uint64_t form, const struct encoding *encoding);

#endif
