#include "runtime/unwind/infer/code.h"

#include "runtime/unwind/port.h"

enum {
    MOST_BEFORE_SYSTEM_CALL = 3, /* instructions */
    LONGEST_SPIN_LOOP = 10,
    LONGEST_STUB = 6,
    LONGEST_RUN = 160, /* bytes */
    RUN_UP = 48        /* bytes */
};

void code_decode(struct window *text, uintptr_t pc, struct instruction *instruction)
{
    instruction->size = 0;
    instruction->flow = FLOW_NEXT;
    instruction->conditional = instruction->transparent = instruction->passive = false;
    instruction->via = REGISTER_UNKNOWN;
    instruction->target = 0;
    instruction->effect_count = 0;
    if (!port_decode(text, pc, instruction))
        instruction->flow = FLOW_STOP;
}

bool code_follows_call(struct window *text, uintptr_t pc, uintptr_t *target)
{
    bool found = false;
    *target = 0;
    /* The tail of a direct call may look like a computed one, so the search goes on past those.  */
    for (size_t size = PORT_CODE_ALIGNMENT; size <= PORT_LONGEST_CALL && !*target;
         size += PORT_CODE_ALIGNMENT) {
        struct instruction instruction;
        code_decode(text, pc - size, &instruction);
        if (instruction.flow == FLOW_CALL && instruction.size == size) {
            found = true;
            *target = instruction.target;
        }
    }
    return found;
}

static long number_after(const struct effect *effect, long number)
{
    if (effect->subject != PORT_SYSTEM_CALL || effect->kind == EFFECT_STORE)
        return number;
    if (effect->kind == EFFECT_SET && effect->base == REGISTER_ZERO)
        return effect->operand;
    if (effect->kind == EFFECT_SET && effect->base == PORT_SYSTEM_CALL && number >= 0)
        return (long)((unsigned long)number + (unsigned long)effect->operand);
    return -1;
}

long code_system_call(struct window *text, uintptr_t pc)
{
    long number = -1;
    for (int count = 0; count <= MOST_BEFORE_SYSTEM_CALL; count++) {
        struct instruction instruction;
        code_decode(text, pc, &instruction);
        if (instruction.flow != FLOW_NEXT)
            return instruction.flow == FLOW_SYSTEM_CALL ? number : -1;
        for (size_t i = 0; i < instruction.effect_count; i++)
            number = number_after(&instruction.effects[i], number);
        pc += instruction.size;
    }
    return -1;
}

bool code_is_stub(struct window *text, uintptr_t pc)
{
    for (int count = 0; count < LONGEST_STUB; count++) {
        struct instruction instruction;
        code_decode(text, pc, &instruction);
        if (instruction.conditional ||
            (instruction.flow != FLOW_NEXT && instruction.flow != FLOW_JUMP))
            return !instruction.conditional && instruction.flow == FLOW_TAIL_CALL;
        pc = instruction.flow == FLOW_JUMP ? instruction.target : pc + instruction.size;
    }
    return false;
}

bool code_is_boundary(struct window *text, uintptr_t pc)
{
    uintptr_t at = pc - RUN_UP;
    while (at < pc) {
        struct instruction instruction;
        code_decode(text, at, &instruction);
        at += instruction.size ? instruction.size : PORT_CODE_ALIGNMENT;
    }
    return at == pc;
}

bool code_is_spin_loop(struct window *text, uintptr_t pc)
{
    uintptr_t at = pc;
    for (int count = 0; count < LONGEST_SPIN_LOOP; count++) {
        struct instruction instruction;
        code_decode(text, at, &instruction);
        bool jumps = instruction.flow == FLOW_JUMP;
        if (!jumps && !instruction.passive)
            return false;
        /* A conditional jump forward is taken to be the way out.  */
        at = jumps && (!instruction.conditional || instruction.target <= at)
                 ? instruction.target
                 : at + instruction.size;
        if (at == pc)
            return true;
    }
    return false;
}

static bool runs_into(struct window *text, uintptr_t start, uintptr_t pc, bool past_calls)
{
    while (pc - start - 1 < LONGEST_RUN) {
        struct instruction instruction;
        code_decode(text, start, &instruction);
        bool comes_back = instruction.flow == FLOW_CALL && (past_calls || instruction.transparent);
        if (instruction.flow != FLOW_NEXT && !comes_back && !instruction.conditional)
            return false;
        start += instruction.size;
    }
    return start == pc;
}

bool code_runs_into(struct window *text, uintptr_t start, uintptr_t pc)
{
    return runs_into(text, start, pc, true);
}

bool code_surely_runs_into(struct window *text, uintptr_t start, uintptr_t pc)
{
    return runs_into(text, start, pc, false);
}
