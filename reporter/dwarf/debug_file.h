/* Finding the file that holds the symbols and debug info stripped from an object.  */
#ifndef REPORTER_DWARF_DEBUG_FILE_H
#define REPORTER_DWARF_DEBUG_FILE_H

/* The path of the separate debug file of the ELF object at PATH, to be freed, or NULL.

   It is sought by build ID under /usr/lib/debug/.build-id, then by .gnu_debuglink beside the
   object, in .debug there, and under /usr/lib/debug.  A file counts only if its build ID, or for
   want of one its CRC, matches.  SYSROOT, if not NULL, goes in front of /usr/lib/debug; PATH is
   opened as given, so it includes any sysroot already.  */
char *debug_file_find(const char *path, const char *sysroot);

#endif
