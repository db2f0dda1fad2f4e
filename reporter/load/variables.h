/* From the address of some data to the variable that holds it.  */
#ifndef REPORTER_LOAD_VARIABLES_H
#define REPORTER_LOAD_VARIABLES_H

#include "reporter/load/module.h"

struct variable {
    const char *symbol;
    uint64_t address, size; /* link-time */
};

/* The variables of those modules that were asked about.  All zeros is empty.  */
struct variables {
    struct variable_list *lists;
    size_t list_count;
    struct map list_index;
};

/* The variable of the open MODULE that holds ADDRESS, or NULL.  */
const struct variable *variables_find(struct variables *variables, const struct module *module,
                                      uint64_t address);

/* VARIABLE's name as the source has it, or with RAW as the linker has; to be freed.  */
char *variable_name(const struct variable *variable, bool raw);

void variables_fini(struct variables *variables);

#endif
