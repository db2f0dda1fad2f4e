/* The command line, with each @FILE replaced by the words in that file.  */
#ifndef REPORTER_ARGUMENTS_H
#define REPORTER_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

struct arguments {
    char **items; /* followed by a null pointer */
    size_t count;
};

/* The words of a command to be run are left as they are, and so is an @FILE that names no file.
   False after a message.  Either way, end with arguments_fini.  */
bool arguments_init(struct arguments *arguments, int argc, char **argv);
void arguments_fini(struct arguments *arguments);

#endif
