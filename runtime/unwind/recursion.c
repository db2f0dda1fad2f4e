#include "runtime/unwind/recursion.h"

#include "runtime/unwind/own_stack.h"

enum {
    PREFETCH_FRAMES = 32
};

static size_t home_of(uintptr_t pc)
{
    return (uint32_t)pc * UINT32_C(0x9e3779b1) >> (32 - SHORTCUT_BITS);
}

/* A pc may be in either place of a pair, so that two call sites do not keep displacing each other.
 */
static const struct shortcut *find(const struct shortcuts *shortcuts, uintptr_t pc)
{
    size_t home = home_of(pc);
    const struct shortcut *shortcut = &shortcuts->by_pc[home ^ (shortcuts->by_pc[home].pc != pc)];
    return pc && shortcut->pc == pc ? shortcut : NULL;
}

void recursion_learn(struct shortcuts *shortcuts, uintptr_t pc, const struct unwind_rule *rule)
{
    if ((rule->kind != RULE_CALL && rule->kind != RULE_TRACED) || rule->cfa_offset < 0 ||
        (rule->cfa_register != PORT_SP && rule->cfa_register != PORT_FP) ||
        rule->return_register != PORT_RETURN)
        return;
    struct shortcut shortcut = {.pc = pc,
                                .cfa_offset = (uint32_t)rule->cfa_offset & INT32_MAX,
                                .from_frame_pointer = rule->cfa_register == PORT_FP};
    uint32_t changed = rule->kind == RULE_TRACED ? ~(uint32_t)PORT_FRAME_POINTERS : 0;
    for (size_t i = 0; i < rule->register_count; i++) {
        struct register_rule saved = rule->registers[i];
        int16_t offset = (int16_t)saved.operand;
        bool is_simple = saved.kind == REGISTER_RULE_AT_OFFSET && offset && offset == saved.operand;
        if (saved.number == PORT_RETURN && is_simple)
            shortcut.return_offset = offset;
        else if (saved.number == PORT_FP && is_simple)
            shortcut.frame_pointer_offset = offset;
        else if (saved.number == PORT_FP || saved.number == PORT_SP)
            return;
        changed |= UINT32_C(1) << saved.number;
    }
    if (!shortcut.return_offset)
        return;
    struct shortcut *home = &shortcuts->by_pc[home_of(pc)];
    if (home->pc && home->pc != pc)
        shortcuts->by_pc[home_of(pc) ^ 1] = *home;
    *home = shortcut;
    shortcuts->changed |= changed;
}

static uintptr_t displaced(uintptr_t address, intptr_t offset)
{
    return address + (uintptr_t)offset;
}

/* Where the thread's stack is not known yet, or is a coroutine's: find the readable pages from
   ADDRESS up, so that many frames share a system call.  Go no further than the DISTANCE come so
   far.
 */
static struct range probe_ahead(uintptr_t address, uintptr_t distance)
{
    uintptr_t low = address & -(uintptr_t)READ_GRANULE;
    size_t found = safe_read_probe(low, READ_GRANULE, distance / READ_GRANULE + 1);
    return (struct range){low, low + found * READ_GRANULE};
}

bool recursion_skip(const struct shortcuts *shortcuts, struct frame *frame, struct memory *memory,
                    struct folder *folder)
{
    const struct shortcut *step = frame_has_called(frame) ? find(shortcuts, frame->pc) : NULL;
    if (!step)
        return true;
    uintptr_t sp = frame->registers[PORT_SP];
    uintptr_t fp = 0; /* stands for an unknown one */
    frame_get(frame, memory, PORT_FP, &fp);
    for (;;) {
        uintptr_t cfa = (step->from_frame_pointer ? fp : sp) + step->cfa_offset;
        /* Each frame is found through the one before, so a cache miss would stall the walk.  */
        __builtin_prefetch((const void *)(cfa + (cfa - sp) * PREFETCH_FRAMES));
        if (cfa - sp - 1 >= LARGEST_FRAME)
            break;
        uintptr_t slot = displaced(cfa, step->return_offset);
        if (!range_holds(memory->direct, slot) && memory->stack.lasting &&
            sp - frame->registers[PORT_SP] > READ_GRANULE)
            memory->direct = probe_ahead(slot - sizeof slot, sp - frame->registers[PORT_SP]);
        uintptr_t pc, outer_fp = fp;
        if (!memory_stack_word(memory, slot, &pc) ||
            (step->frame_pointer_offset &&
             !memory_stack_word(memory, displaced(cfa, step->frame_pointer_offset), &outer_fp)))
            break;
        pc = port_strip_signature(pc);
        const struct shortcut *next = pc == step->pc ? step : find(shortcuts, pc);
        if (!next)
            break;
        /* In a folded stack, a frame like the last one changes nothing.  */
        if ((next != step || !folder->stack->deep) &&
            !folder_add(folder, (pc & ~(uintptr_t)PORT_MODE_BITS) - 1))
            return false;
        step = next;
        sp = cfa;
        fp = outer_fp;
    }
    if (sp != frame->registers[PORT_SP]) {
        frame->pc = step->pc;
        frame->known &= ~shortcuts->changed;
        frame_set(frame, PORT_SP, sp);
        if (fp)
            frame_set(frame, PORT_FP, fp);
    }
    return true;
}
