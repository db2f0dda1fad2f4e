/* The paths of source files, which debug info gives in pieces.  */
#ifndef REPORTER_DWARF_PATH_H
#define REPORTER_DWARF_PATH_H

/* NAME within DIRECTORY within BASE, to be freed; either of the two may be NULL.  Units reach one
   header by different ways up and down the tree, and all of those give the same result.  */
char *path_join(const char *base, const char *directory, const char *name);

#endif
