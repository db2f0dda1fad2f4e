/* The functions of one object, sorted by link-time address, one symbol to an address.  Names point
   into the ELF files, which must outlive the table.  Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_SYMBOLS_SYMTAB_H
#define GMONFMT_SYMBOLS_SYMTAB_H

#include "gmonfmt/base/buffer.h"
#include "gmonfmt/symbols/elf_file.h"

/* What kind of fragment a symbol is, going by its suffixes.  A name with several suffixes has the
   kind that comes last in this list.  */
enum fragment_kind {
    FRAGMENT_NONE,
    FRAGMENT_CLONE, /* a whole copy: .isra, .constprop, .lto_priv, .llvm... */
    FRAGMENT_PART,  /* the body behind a test that was split off: .part */
    FRAGMENT_COLD,  /* jumped to and never called: .cold, .__part, .eh */
    FRAGMENT_REGION /* an OpenMP region, task or helper, entered through the OpenMP library */
};

struct symbol {
    uint64_t address, end; /* END is exclusive */
    const char *name;
    /* Set by fragments_link, else NULL: the symbol that this one was derived from, if it exists.
       Following PARENT always comes to an end.  */
    const struct symbol *parent;
    /* The index of a local symbol's STT_FILE entry, else 0.  From symtab_init, also 0 for a global
       symbol that the linker made local.  */
    uint32_t file;
    uint8_t fragment;  /* enum fragment_kind; set by fragments_link */
    bool global : 1;   /* or weak */
    bool function : 1; /* typed as one, unlike a mere label */
    bool plt : 1;      /* a stub, named "callee@plt" */
    bool thumb : 1;    /* its code is ARM's Thumb */
    bool weak : 1;
    bool indirect : 1; /* an indirect function (IFUNC), whose name stands on its resolver */
    bool obsolete : 1; /* an old version, kept for old programs */
    bool nameless : 1; /* known only from the unwind table; see symtab_unwind.h */
    /* Set by symtab_init_gnu: GNU gprof should take this name, but releases up to at least 2.46
       drop it, because they read past its end into the next name of the string table.  */
    bool unreliable : 1;
    uint16_t merit; /* private: among aliases, the one with the most merit is kept */
};

enum symtab_source {
    SYMTAB_NONE,
    SYMTAB_DYNAMIC, /* stripped: only exported functions have names */
    SYMTAB_FULL
};

/* All zeros is an empty table.  */
struct symtab {
    struct symbol *symbols;
    size_t count;
    enum symtab_source source;
    size_t orphans; /* nameless regions with no parent yet, as fragment.h counts them */
    /* The rest is private.  */
    struct buffer store, aliases, made_names, holders;
};

/* Every function and PLT stub of ELF, each with its true size; a symbol with no size reaches to the
   next one or the end of its section, unless the file is stripped.  The names come from the .symtab
   of DEBUG (a separate debug file, or NULL), else of ELF, else from .dynsym.  False if memory ran
   out.  */
bool symtab_init(struct symtab *table, const struct elf_file *elf, const struct elf_file *debug);

/* The same from .dynsym and the .symtab of REST, which has only the names that .dynsym lacks.  */
bool symtab_init_joined(struct symtab *table, const struct elf_file *elf,
                        const struct elf_file *rest);

enum {
    SYMTAB_GNU_NO_STATIC = 1,     /* as gprof -a */
    SYMTAB_GNU_NO_UNRELIABLE = 2, /* leave out what is marked unreliable */
    SYMTAB_GNU_NO_LABELS = 4      /* as gprof -D */
};

/* The symbols that GNU gprof takes from ELF, with its choice among aliases.  Each reaches to the
   next, and the last to the end of .text, which may lie before it.  False if memory ran out.  */
bool symtab_init_gnu(struct symtab *table, const struct elf_file *elf, unsigned flags);

void symtab_fini(struct symtab *table);

/* The symbol that holds ADDRESS, or NULL.  */
const struct symbol *symtab_find(const struct symtab *table, uint64_t address);

/* The other names at SYMBOL's address, or with NULL all of TABLE's, in order of address.  They may
   end in a version, such as @GLIBC_2.2.5.  */
const struct symbol *symtab_aliases(const struct symtab *table, const struct symbol *symbol,
                                    size_t *count);

/* Whether a programmer is likelier to have typed the name A than its alias B.  */
bool symtab_prefers(const struct symbol *a, const struct symbol *b);

#endif
