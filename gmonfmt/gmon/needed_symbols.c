#include "gmonfmt/gmon/needed_symbols.h"

#include "gmonfmt/symbols/branch.h"

#include <elf.h>

enum {
    /* A function calls its hook within this many bytes of its start, nearly always.  */
    PROLOGUE_BYTES = 64
};

void needed_symbols_init(struct needed_symbols *needed, const uint8_t *executable, size_t size,
                         uint64_t low, uint64_t high)
{
    *needed = (struct needed_symbols){.code.size = 0};
    symtab_subset_init(&needed->subset, low, high - low);
    struct parse_error error;
    if (executable && elf_open(&needed->elf, executable, size, &error))
        machine_segment(&needed->code, &needed->elf, low + (high - low) / 2);
}

void needed_symbols_fini(struct needed_symbols *needed)
{
    symtab_subset_fini(&needed->subset);
}

static void want(struct symtab_subset *wanted, place_t place)
{
    if (place_object(place) == PLACE_EXECUTABLE)
        symtab_subset_want(wanted, place_address(place));
}

/* Want the callee of the call that returns to FROM.  Unless that seems to be the function that
   holds REACHED, tail calls may lie between, so both are to be followed.  CODE may be empty.  */
static void want_callee(struct symtab_subset *wanted, const struct machine_code *code, place_t from,
                        place_t reached)
{
    bool inside = place_object(reached) == PLACE_EXECUTABLE;
    /* Only a symbol would tell whether ARM code is Thumb.  */
    int modes = !code->size || place_object(from) != PLACE_EXECUTABLE ? 0
                : code->elf->machine == EM_ARM                        ? 2
                                                                      : 1;
    for (int thumb = 0; thumb < modes; thumb++) {
        struct branch call = branch_before(code, thumb, place_address(from));
        if (call.way != BRANCH_DIRECT)
            continue;
        if (inside && place_address(reached) - call.target < PROLOGUE_BYTES) {
            symtab_subset_want(wanted, call.target);
            return;
        }
        symtab_subset_follow(wanted, call.target);
    }
    if (inside)
        symtab_subset_follow(wanted, place_address(reached));
}

void needed_symbols_add(struct needed_symbols *needed, const struct companion_thread *thread)
{
    struct symtab_subset *wanted = &needed->subset;
    const struct machine_code *code = &needed->code;
    for (size_t i = 0; i < thread->node_count; i++) {
        const struct companion_node *node = &thread->nodes[i];
        want(wanted, node->place);
        if (node->parent && node->place && place_object(node->place) != PLACE_EXECUTABLE)
            want_callee(wanted, code, thread->nodes[node->parent - 1].place + 1, node->place);
    }
    for (size_t i = 0; i < thread->arc_count; i++) {
        const struct companion_arc *arc = &thread->arcs[i];
        want(wanted, arc->from);
        want(wanted, arc->self);
        want(wanted, arc->site);
        if (!arc->site)
            want_callee(wanted, code, arc->from, arc->self);
    }
}
