/* Split DWARF: the linked object holds a skeleton of each unit, and the entries lie in a .dwo file
   or in a package of them, OBJECT.dwp.  */
#ifndef REPORTER_DWARF_SPLIT_H
#define REPORTER_DWARF_SPLIT_H

#include "reporter/dwarf/unit.h"

/* The files opened so far.  All zeros is none.  */
struct split_files {
    bool package_sought;
    struct unit_file *package;
    struct unit_file **loose;
    size_t loose_count;
};

void split_files_fini(struct split_files *files);

/* The unit that has UNIT's entries.  That is UNIT itself if it is no skeleton, and, with a
   warning, if its other half cannot be found.  */
struct unit *split_resolve(struct split_files *files, struct unit *unit, const char *sysroot);

#endif
