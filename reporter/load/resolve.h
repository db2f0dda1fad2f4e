/* From addresses to the profile's functions and locations, which are added as they are met.  */
#ifndef REPORTER_LOAD_RESOLVE_H
#define REPORTER_LOAD_RESOLVE_H

#include "reporter/load/module.h"

struct resolver {
    struct profile *profile;
    struct modules *modules;
    /* The rest is private.  */
    struct map named;     /* functions without a symbol of their own: by object and name */
    struct map locations; /* those with a file */
    struct map known;     /* addresses that debug info was asked about: where in CHAINS */
    struct map headers;   /* by a source file's name in debug info: 1 + is_system_header */
    uint32_t *chains;     /* each a count and then as many locations */
    size_t chain_size;
    uint32_t lone;
};

/* The frames that one address stands for.  LOCATIONS last until the next resolve_spot.  */
struct spot {
    const struct symbol *symbol; /* NULL if it is in none */
    const uint32_t *locations;   /* the symbol's function, then those inlined into it, inwards */
    size_t count;                /* 0 in the runtime's own code */
};

void resolver_fini(struct resolver *resolver);

/* MODULE must be open throughout.  */
struct spot resolve_spot(struct resolver *resolver, struct module *module, uint64_t address);

/* The function of SYMBOL, or with NULL of MODULE's unnamed code, as a location with no line.  */
uint32_t resolve_symbol(struct resolver *resolver, struct module *module,
                        const struct symbol *symbol);

/* The same for the source function that the fragment SYMBOL came from; 0 if that is unknown.  */
uint32_t resolve_origin(struct resolver *resolver, struct module *module,
                        const struct symbol *symbol);

/* The same for the copies, inlined within HOST, of the function at ADDRESS in MODULE.
   0 if such copies get no frames.  */
uint32_t resolve_inlined(struct resolver *resolver, struct module *host, struct module *module,
                         uint64_t address);

/* Whether the function at ADDRESS in MODULE, which is inlined at SITE in HOST, has no frames there
   because it is from a system header.  */
bool resolve_is_folded(struct resolver *resolver, const struct module *host, uint64_t site,
                       const struct module *module, uint64_t address);

/* The location of a stand-in, called NAME, for frames that could be any of several functions.  */
uint32_t resolve_gap(struct resolver *resolver, const char *name);

/* LOCATION, which has no line, put on that of MODEL.  */
uint32_t resolve_moved(struct resolver *resolver, uint32_t location, uint32_t model);

#endif
