/* Where a program's calls and jumps lead, read from its machine code.  A function's exits are the
   jumps by which it leaves for another function: its tail calls.  Nothing here uses malloc or
   stdio.  */
#ifndef GMONFMT_COMPANION_EXITS_H
#define GMONFMT_COMPANION_EXITS_H

#include "gmonfmt/base/pair_map.h"
#include "gmonfmt/companion/companion.h"
#include "gmonfmt/symbols/branch.h"
#include "gmonfmt/symbols/symtab.h"

/* The symbol that holds PLACE, from a table that has been through fragments_link, or NULL.  */
typedef const struct symbol *symbol_finder(void *context, place_t place);

/* Stands for a function of a library that cannot be read.  */
#define PLACE_UNREAD UINT64_C(1)

/* The files of one process.  */
struct program {
    void *context;
    symbol_finder *find;
    /* The file that holds PLACE, or NULL.  */
    const struct elf_file *(*file)(void *context, place_t place);
    /* The function that the dynamic linker binds NAME to; PLACE_UNREAD if no file at hand has it; 0
       if the choice was made at run time.  */
    place_t (*import)(void *context, const char *name);
    /* May be NULL.  What debug info says of BRANCH, which is not direct and lies at PLACE: false if
       it is no call.  Sets *CALLEE if the compiler knew it.  */
    bool (*explain)(void *context, place_t place, const struct branch *branch, place_t *callee);
    /* May be NULL.  If CALLER lies in an OpenMP library, the symbols of CALLEE's object; else NULL.
     */
    const struct symtab *(*region_table)(void *context, place_t caller, place_t callee);
    /* May be NULL.  Whether a pointer to FUNCTION can exist.  The answer moves no call to another
       arc; it only marks arcs as ambiguous.  */
    bool (*has_pointer)(void *context, place_t function);
};

enum lead {
    LEAD_POINTER,  /* to any function */
    LEAD_CHOSEN,   /* to one function that was chosen at load time, such as a version of memcpy */
    LEAD_FUNCTION, /* to SYMBOL, which starts at PLACE */
    LEAD_UNNAMED,  /* to PLACE, which is in no symbol */
    LEAD_WITHIN    /* to PLACE, which is within SYMBOL and so enters nothing */
};

struct destination {
    enum lead lead;
    place_t place;
    const struct symbol *symbol;
};

struct exit {
    place_t jump; /* within the instruction */
    struct destination to;
};

/* One function, with its cold parts.  */
struct exits {
    uint32_t first, count;  /* for exits_item */
    bool returns;           /* it has a way out that is not among them */
    place_t last_call;      /* where its last call returns to, or 0 */
    place_t first_calls[2]; /* private: their targets.  One may be the -pg hook */
};

/* Set PROGRAM, and the rest to zeros.  */
struct exit_reader {
    struct program program;
    /* The rest is private.  */
    struct pair_map known;
    struct buffer functions, items, imports;
    struct machine_code segment; /* the one last read */
    uint32_t segment_object;
};

void exit_reader_fini(struct exit_reader *reader);

/* Whether memory ran out at any time.  Answers were then incomplete.  */
bool exit_reader_failed(const struct exit_reader *reader);

/* The function whose frame the code at PLACE runs in, with a PLT stub standing for its callee.  The
   lead is never LEAD_WITHIN.  */
struct destination exits_function_at(struct exit_reader *reader, place_t place);

/* Where the call that returns to PLACE leads.  Never LEAD_WITHIN.  */
struct destination exits_callee(struct exit_reader *reader, place_t place);

/* The exits of FUNCTION, which is a LEAD_FUNCTION.  Each function is read once, unless it
   is short and has none.  */
struct exits exits_of(struct exit_reader *reader, struct destination function);
struct exit exits_item(const struct exit_reader *reader, uint32_t index);

/* Learn the address of the -pg hook from a call of it that returns to PLACE.  */
void exits_learn_hook(struct exit_reader *reader, place_t place);

/* Whether a function calls a hook that was learnt, and so counts its calls.  */
bool exits_call_hook(const struct exit_reader *reader, const struct exits *exits);

#endif
