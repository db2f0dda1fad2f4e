/* The calls, jumps and returns in machine code, on x86-64, i386, AArch64, ARM and RISC-V.  On other
   machines nothing is found.  Nothing here allocates.  */
#ifndef GMONFMT_SYMBOLS_BRANCH_H
#define GMONFMT_SYMBOLS_BRANCH_H

#include "gmonfmt/symbols/machine.h"

enum branch_kind {
    BRANCH_NONE,
    BRANCH_CALL,
    BRANCH_JUMP, /* conditional or not */
    BRANCH_RETURN
};

enum branch_way {
    BRANCH_BY_REGISTER,
    BRANCH_BY_SUM, /* a jump through a register that was just added to, as a switch makes */
    BRANCH_BY_MEMORY,
    BRANCH_BY_SLOT, /* through the pointer at TARGET */
    BRANCH_DIRECT   /* to TARGET */
};

struct branch {
    enum branch_kind kind;
    enum branch_way way;
    uint64_t target;
    uint64_t address, end;
};

/* The call in CODE that returns to ADDRESS.  One that is not direct or by a slot is given as
   BRANCH_NONE.  Code cannot be read backwards for certain, so TARGET is evidence only where it
   matches a known address exactly.  THUMB says whether ARM code is Thumb.  */
struct branch branch_before(const struct machine_code *code, bool thumb, uint64_t address);

enum {
    /* How far ahead ARM code can load a constant from.  */
    BRANCH_LITERAL_REACH = 8192
};

/* A pass over one function.  Set CODE and THUMB, and the rest to zeros.  */
struct branch_scan {
    struct machine_code code;
    bool thumb;
    /* The rest is private.  */
    size_t offset;
    uint32_t sums; /* a bit for each register that holds the result of an addition */
    uint8_t literals[BRANCH_LITERAL_REACH / 4 / 8]; /* a ring with a bit for each word of data */
};

/* The next branch; false at the end.  Left out are the jumps that are seen to stay within the
 * function.  */
bool branch_next(struct branch_scan *scan, struct branch *branch);

#endif
