/* Finding the file that holds the symbols and debug info stripped from an object.  */
#ifndef REPORTER_DWARF_DEBUG_FILE_H
#define REPORTER_DWARF_DEBUG_FILE_H

#include "gmonfmt/symbols/elf_file.h"

/* The path of the separate debug file of the ELF object at PATH, to be freed, or NULL.

   It is sought by build ID under /usr/lib/debug/.build-id, then by .gnu_debuglink beside the
   object, in .debug there, and under /usr/lib/debug.  A file counts only if its build ID, or for
   want of one its CRC, matches.  SYSROOT, if not NULL, goes in front of /usr/lib/debug; PATH is
   opened as given, so it includes any sysroot already.  */
char *debug_file_find(const char *path, const char *sysroot);

/* The same.  *REJECTED becomes the path of a file that was there but did not match, to be freed,
   or NULL.  */
char *debug_file_seek(const char *path, const char *sysroot, char **rejected);

/* The path of the file into which dwz moved what ELF, found at PATH, has in common with other
   objects; to be freed, or NULL.  *NAME becomes what ELF calls it, or NULL if ELF needs none.  */
char *debug_file_shared(const struct elf_file *elf, const char *path, const char *sysroot,
                        const char **name);

/* NAME within the directory where the file at PATH really is, to be freed.  */
char *debug_file_beside(const char *path, const char *name);

#endif
