/* The records of loaded objects, for this folder and the unwinder.  All of it is
   async-signal-safe.  */
#ifndef RUNTIME_OBJECTS_OBJECT_H
#define RUNTIME_OBJECTS_OBJECT_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    OBJECT_MAX_BUILD_ID = 64
};

struct range {
    uintptr_t low, high;
};

static inline bool range_holds(struct range range, uintptr_t address)
{
    return address - range.low < range.high - range.low;
}

/* What an object's ELF headers say.  All addresses are run-time ones.  */
struct image {
    uintptr_t header;
    uintptr_t bias;
    uintptr_t entry;
    uintptr_t dynamic;
    uintptr_t eh_frame_hdr;
    struct range port_table; /* the port's own kind of unwind table */
    struct range span;       /* all segments */
    struct range code;       /* the executable ones */
    struct range constants;  /* the last read-only one */
    size_t file_size;
    bool has_interpreter;
    bool is_go;
    size_t fingerprint_size;
    uint64_t fingerprint; /* of the headers and the build ID */
    size_t build_id_size;
    uint8_t build_id[OBJECT_MAX_BUILD_ID];
};

/* One file at one address.  Only the atomic fields and the digest change once it is in the table.
 */
struct object {
    struct object *older;
    struct object *first; /* the oldest record of the same file, which may be this one */
    uint32_t serial;      /* of this record */
    uint32_t number;      /* of the file, as in a place */
    uint32_t numbers_used;
    bool permanent; /* cannot be unloaded */
    bool fileless;
    bool starts_process; /* at its entry point */
    struct image image;
    _Atomic uint32_t name_hash; /* of the loader's name for it */
    _Atomic uint32_t last_census;
    atomic_uint loaded;    /* owns its addresses; a word, as RISC-V exchanges nothing smaller */
    atomic_bool announces; /* says so itself before it leaves */
    atomic_bool placed;    /* some place refers to it; kept only where it matters */
    /* Guarded by the control lock, and kept in FIRST.  */
    bool digested;
    uint64_t digest;
    char path[];
};

/* object_image.c */

uint64_t image_hash(const void *bytes, size_t size);

/* Describe the object whose ELF header is at HEADER.  */
bool image_read(struct image *image, uintptr_t header);

/* The same, from what the loader tells: the load bias and the address of the dynamic section.  */
bool image_find(struct image *image, uintptr_t bias, uintptr_t dynamic);

enum image_presence {
    IMAGE_PRESENT,
    IMAGE_ABSENT,
    IMAGE_REPLACED /* by another ELF image */
};

enum image_presence image_presence(const struct image *image);

/* object_path.c */

/* Context: start-up.  */
void object_path_init(void);

/* Read one of the links to a file that /proc has.  On failure PATH is as it was.  */
bool object_path_from_link(char path[PATH_MAX], const char *link);

/* Make PATH, the name under which IMAGE was loaded, absolute as far as that is possible.  */
void object_path_resolve(char path[PATH_MAX], const struct image *image);

/* object_table.c */

/* The newest record; the rest follow through `older`.  */
struct object *object_table_newest(void);

/* The object that owns ADDRESS, or NULL.  */
struct object *object_table_find(uintptr_t address);

/* Mark as loaded the record that matches MODEL and PATH, making one if there is none.  NULL if the
   table is full.  */
struct object *object_table_load(const struct object *model, const char *path);

/* objects.c */

const struct object *objects_executable(void);

/* The object whose code is at PC now, or NULL; may search the loader's list for new objects.
   GUESSED says that PC may not be code at all.  *CHECKED, at first NULL, remembers across calls the
   last object that was found to be still loaded.  */
const struct object *objects_find_code(uintptr_t pc, bool guessed, const struct object **checked);

#endif
