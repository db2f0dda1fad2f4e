/* From an address to its source: line tables and inlined functions, read from DWARF 2 to 5.

   Nothing is parsed until an address asks for it.  Addresses are link-time ones; for a return
   address pass one less.  Every string lives until dwarf_free, and equal file names share one
   pointer.  Damage and lack of memory cost answers and set dwarf_warning, nothing more.
   Each function takes a null DWARF as an object without debug info.  */
#ifndef REPORTER_DWARF_DWARF_H
#define REPORTER_DWARF_DWARF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DWARF_MAX_FRAMES = 256
};

struct dwarf;

struct dwarf_place {
    const char *file; /* joined to the compiler's directory; NULL if unknown */
    uint32_t line;    /* 0 if unknown */
};

struct dwarf_frame {
    const char *name;         /* as in the source, without its scope; NULL if unknown */
    const char *linkage_name; /* mangled; NULL where the compiler gave none, as in C */
    const char *qualifier;    /* in C++ with no linkage name, like "space::Class::"; else "" */
    struct dwarf_place place; /* innermost frame: the address's line; others: the inlined call's */
    struct dwarf_place declared; /* where the function is defined */
};

/* Open the debug info of the ELF object at PATH: its own, or else its separate debug file's.
   SYSROOT is as for debug_file_find.  Returns NULL if there is none.  */
struct dwarf *dwarf_new(const char *path, const char *sysroot);
void dwarf_free(struct dwarf *dwarf);

/* Fill FRAMES with the functions active at ADDRESS and return how many, 0 if nothing is known.
   The innermost comes first; all but the last are inlined.  Code that has lines but no function,
   such as assembly, gives one frame without a name.
   Unless WITH_PLACES no line program is run, which is much cheaper: of the places, only the
   declared one is then known, and code with no function gives no frame.  */
size_t dwarf_frames(struct dwarf *dwarf, uint64_t address, bool with_places,
                    struct dwarf_frame frames[DWARF_MAX_FRAMES]);

/* Where the function whose own code holds ADDRESS is defined, or failing that ADDRESS's line.  */
struct dwarf_place dwarf_declaration(struct dwarf *dwarf, uint64_t address);

/* What the compiler wrote down about one call or jump.  */
struct dwarf_call {
    bool is_listed;       /* it has a call site */
    bool lists_all_tails; /* every tail call of its function has one */
    /* The callee, where it is known: its address, or else the name of a global symbol.  */
    uint64_t callee_address;
    const char *callee_name;
};

/* The instruction from START up to END.  START is 0 if only END is known.  */
struct dwarf_call dwarf_call_at(struct dwarf *dwarf, uint64_t start, uint64_t end);

/* What lies OFFSET bytes into the static variable at ADDRESS, as it is written after that
   variable's name: ".shards[2].mutex".  Any rest that debug info does not explain ends it, as
   "+0x8".  The first call reads all units.  To be freed.  */
char *dwarf_member(struct dwarf *dwarf, uint64_t address, uint64_t offset);

/* The first trouble met so far, as "FILE: cause", or NULL.  Ask after the last look-up.  */
const char *dwarf_warning(const struct dwarf *dwarf);

#endif
