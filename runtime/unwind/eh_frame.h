/* DWARF call frame information, as .eh_frame holds it.  */
#ifndef RUNTIME_UNWIND_EH_FRAME_H
#define RUNTIME_UNWIND_EH_FRAME_H

#include "runtime/objects/object.h"
#include "runtime/unwind/frame.h"

/* A frame description entry, with what it inherits from its common information entry (CIE).  */
struct fde {
    struct range code;
    struct range common_program;
    struct range program;
    uintptr_t cie;
    uintptr_t code_factor;
    uintptr_t data_factor;
    uintptr_t return_register;
    uint8_t pointer_encoding;
    bool has_augmentation;
    bool signal_frame;
};

/* An entry of a sorted search table; both are offsets from the table's base.  */
struct fde_entry {
    int32_t code;
    int32_t fde;
};

struct fde_table {
    uintptr_t base;
    uintptr_t entries;
    size_t count;
};

/* eh_frame.c */

uintptr_t eh_frame_read_pointer(struct reader *reader, unsigned encoding);

/* FDE is zeroed or holds an earlier result, whose CIE is then not read again.  */
bool eh_frame_read_fde(struct window *window, uintptr_t address, struct fde *fde);

/* Find the entry that covers PC.  */
bool eh_frame_find(struct window *window, const struct object *object, uintptr_t pc,
                   struct fde *fde);

/* eh_index.c */

/* A search table for an executable that has no .eh_frame_hdr, made at the first call.  */
bool eh_index_get(struct window *window, const struct image *executable, struct fde_table *table);

/* cfi.c */

/* Run FDE's program up to PC.  */
bool cfi_rule(struct window *window, const struct fde *fde, uintptr_t pc, struct unwind_rule *rule);

#endif
