/* One object's files while a profile loads: its symbols and debug info, read when first needed.  */
#ifndef REPORTER_LOAD_MODULE_H
#define REPORTER_LOAD_MODULE_H

#include "gmonfmt/symbols/symtab.h"
#include "reporter/dwarf/dwarf.h"
#include "reporter/input/listing.h"
#include "reporter/load/build_search.h"
#include "reporter/model/profile.h"
#include "reporter/util/mapped.h"

struct module {
    uint32_t object;    /* its index in the profile's objects */
    uint64_t low, high; /* link-time bounds of its code in the run */
    uint64_t digest;    /* of the build that ran, or 0 */
    bool opened;
    const char *lack; /* why the first place to look had no file that would do, or NULL */

    /* Once opened; empty if its file is gone or has changed.  */
    struct mapped_elf file;
    struct mapped_elf debug; /* the separate file that has its symbols, or empty */
    struct symtab symtab;
    struct dwarf *dwarf;
    bool lines_only; /* DWARF is there only if lines are wanted, so it must not change any figure */
    uint64_t runtime_start, runtime_end; /* the profiler's own code */
    bool has_orphans;                    /* OpenMP regions that no function is known to hold */

    /* For resolve.c: the location of each symbol's function, and of code with none; 0 until met. */
    uint32_t *locations;
    uint32_t unnamed;

    struct map dispatchers;   /* for naming.c: the indirect functions that may choose each symbol */
    uint8_t language;         /* for naming.c */
    bool is_jit;              /* its symbols are from a perf map, and its addresses run-time ones */
    struct map globals;       /* for program.c: its global functions by name */
    struct map pointers;      /* for pointers.c: the functions whose address is taken */
    struct buffer references; /* for nesting.c: which functions refer to which */

    /* The rest is private.  */
    bool sought;       /* its file was looked for */
    bool linked;       /* its symbols have been through fragments_link */
    uint8_t *unpacked; /* the bytes of DEBUG, if it came from .gnu_debugdata */
    struct symbol_listing listing;
    uint8_t *image;
    size_t image_size;
};

struct modules {
    struct profile *profile;
    struct module **items; /* by object */
    size_t count;
    struct string_set keys;   /* likewise */
    struct string_set builds; /* the executables that processes ran */
    struct map named_builds;  /* by number among those: whether it is the profile's executable */
    struct build_search search;
};

/* Open the profile's executable.  False after a message.  Either way, end with modules_fini, which
   adds any trouble with debug info to the profile's notes.  */
bool modules_init(struct modules *modules, struct profile *profile);
void modules_fini(struct modules *modules);

/* Whether OBJECT is the build that the profile's executable is.  */
bool modules_is_named(struct modules *modules, const struct companion_object *object);

/* The module for a library or another program.  Processes that used the same build of it share
   one.  */
struct module *modules_add(struct modules *modules, const struct companion_object *object);

/* Map the file of MODULE if it is at hand, with no note and without reading its symbols.  False
   too for the vDSO and the preloaded runtime.  */
bool module_has_file(struct modules *modules, struct module *module);

/* MODULE, opened.  A library that cannot be used earns a note; a program is left with a LACK.  */
struct module *module_open(struct modules *modules, struct module *module);

/* The symbol of an open MODULE that holds ADDRESS, or NULL.  If that is a fragment, it knows its
   parent, and HAS_ORPHANS is set from then on.  */
const struct symbol *module_find(struct module *module, uint64_t address);

/* Free MODULE, which is not among the items of a struct modules.  */
void module_free(struct module *module);

/* How ELF differs from the OBJECT that ran, or NULL if it is the same.  */
const char *build_mismatch(const struct elf_file *elf, const struct companion_object *object);

/* The address of any symbol called NAME, or 0.  */
uint64_t module_address_of(const struct module *module, const char *name);

#endif
