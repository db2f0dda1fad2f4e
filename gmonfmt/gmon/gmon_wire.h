/* What the reader and the writer of gmon.out must agree on.  */
#ifndef GMONFMT_GMON_GMON_WIRE_H
#define GMONFMT_GMON_GMON_WIRE_H

#define GMON_MAGIC "gmon"

/* The header ends in 12 spare bytes that GNU gprof ignores.  Where a companion was written, they
   hold this mark and a nonce.  */
#define GMON_COMPANION_MARK "mtgm"

enum {
    GMON_MAGIC_SIZE = 4,
    GMON_MARK_SIZE = 4,
    GMON_SPARE_SIZE = 12,
    GMON_VERSION = 1
};

#endif
