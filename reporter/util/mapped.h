/* Whole files, mapped read-only.  One that is cut short or fails while it is mapped ends mtgprof
   with a message, and not with SIGBUS.  */
#ifndef REPORTER_MAPPED_H
#define REPORTER_MAPPED_H

#include "gmonfmt/symbols/elf_file.h"

#include <time.h>

struct mapped {
    const uint8_t *data; /* NULL if the file is empty */
    size_t size;
    time_t modified;
};

/* Returns NULL, or why it failed; FILE is then empty.  Only a regular file is opened, so a path
   taken from untrusted input cannot block on a pipe or wake a device.  */
const char *mapped_init(struct mapped *file, const char *path);
void mapped_fini(struct mapped *file);

struct mapped_elf {
    struct mapped bytes;
    struct elf_file elf;
};

/* The same, for a file that must be ELF.  */
const char *mapped_elf_init(struct mapped_elf *file, const char *path);
void mapped_elf_fini(struct mapped_elf *file);

#endif
