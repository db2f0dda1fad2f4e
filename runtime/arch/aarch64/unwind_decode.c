/* Decodes A64 instructions.  */
#include "runtime/unwind/port.h"

enum {
    /* The linker's stubs jump through these two.  */
    STUB_REGISTER_0 = 16,
    STUB_REGISTER_1 = 17
};

/* For operands in which register 31 is the zero register, not the stack pointer.  */
static unsigned or_zero(unsigned number)
{
    return number == PORT_SP ? REGISTER_ZERO : number;
}

static uintptr_t relative(uintptr_t pc, uint32_t word, unsigned low, unsigned count)
{
    return pc + (uintptr_t)sign_extend(bit_field(word, low, count), count) * 4;
}

/* The forms with pointer authentication differ only in bits that are not looked at.  */
static void decode_register_branch(uint32_t word, struct instruction *instruction)
{
    unsigned operation = bit_field(word, 21, 3);
    unsigned via = bit_field(word, 5, 5);
    if (operation == 1)
        instruction->flow = FLOW_CALL;
    else if (operation > 2)
        instruction->flow = FLOW_STOP;
    else if (via == PORT_SP) /* retaa */
        instruction_go_via(instruction, FLOW_RETURN, PORT_RETURN);
    else if (!operation && (via == STUB_REGISTER_0 || via == STUB_REGISTER_1))
        instruction->flow = FLOW_TAIL_CALL;
    else
        instruction_go_via(instruction, operation ? FLOW_RETURN : FLOW_INDIRECT, via);
}

static void decode_control(uint32_t word, uintptr_t pc, struct instruction *instruction)
{
    if ((word & 0x7c000000) == 0x14000000) /* b, bl */
        instruction_go(instruction, word >> 31 ? FLOW_CALL : FLOW_JUMP, relative(pc, word, 0, 26));
    else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) /* b.cond, cbz */
        instruction_branch(instruction, relative(pc, word, 5, 19));
    else if ((word & 0x7e000000) == 0x36000000) /* tbz */
        instruction_branch(instruction, relative(pc, word, 5, 14));
    else if (word >> 25 == 0xd6 >> 1)
        decode_register_branch(word, instruction);
    else if (word >> 24 == 0xd4)
        instruction->flow = word == 0xd4000001 ? FLOW_SYSTEM_CALL : FLOW_STOP;
}

/* ldp and stp.  Only whole general registers are followed, but any kind may move the base.  */
static void decode_pair(uint32_t word, struct instruction *instruction)
{
    bool vector = bit_field(word, 26, 1);
    unsigned indexing = bit_field(word, 23, 2); /* 1: after the access, 3: before it */
    unsigned base = bit_field(word, 5, 5);
    intptr_t size = 4 << (vector ? word >> 30 : word >> 31);
    intptr_t offset = sign_extend(bit_field(word, 15, 7), 7) * size;
    enum effect_kind kind = bit_field(word, 22, 1) ? EFFECT_LOAD : EFFECT_STORE;
    for (unsigned i = 0; i < 2 && !vector && size == 8; i++)
        instruction_add(instruction, kind, or_zero(bit_field(word, 10 * i, 5)), base,
                        (indexing == 1 ? 0 : offset) + size * i);
    if (indexing % 2)
        instruction_add(instruction, EFFECT_SET, base, base, offset);
}

/* ldr and str with an immediate offset.  */
static void decode_single(uint32_t word, struct instruction *instruction)
{
    bool scaled = bit_field(word, 24, 1);
    if (!scaled && bit_field(word, 21, 1))
        return;
    unsigned indexing = scaled ? 0 : bit_field(word, 10, 2); /* as for a pair */
    unsigned base = bit_field(word, 5, 5);
    intptr_t offset =
        scaled ? (intptr_t)bit_field(word, 10, 12) * 8 : sign_extend(bit_field(word, 12, 9), 9);
    if ((word & 0xc4800000) == 0xc0000000)
        instruction_add(instruction, bit_field(word, 22, 1) ? EFFECT_LOAD : EFFECT_STORE,
                        or_zero(word % 32), base, indexing == 1 ? 0 : offset);
    if (indexing % 2)
        instruction_add(instruction, EFFECT_SET, base, base, offset);
}

static void decode_arithmetic(uint32_t word, struct instruction *instruction)
{
    unsigned to = word % 32;
    unsigned from = bit_field(word, 5, 5);
    unsigned other = or_zero(bit_field(word, 16, 5));
    bool subtract = bit_field(word, 30, 1);
    intptr_t amount = (intptr_t)bit_field(word, 10, 12) << 12 * bit_field(word, 22, 1);
    if ((word & 0xbf800000) == 0x91000000) /* add, sub */
        instruction_add(instruction, EFFECT_SET, to, from, subtract ? -amount : amount);
    else if ((word & 0xbfe00000) == 0x8b200000) /* the same, of an extended register */
        instruction_add(instruction, subtract ? EFFECT_SUBTRACT : EFFECT_ADD, to, from,
                        bit_field(word, 10, 3) ? REGISTER_UNKNOWN : other);
    else if ((word & 0xffe0ffe0) == 0xaa0003e0) /* mov */
        instruction_add(instruction, EFFECT_SET, or_zero(to), other, 0);
    else if ((word & 0x7fe00000) == 0x52800000) /* movz */
        instruction_add(instruction, EFFECT_SET, or_zero(to), REGISTER_ZERO,
                        bit_field(word, 5, 16));
    else if ((word & 0x7f800000) == 0x72800000) /* movk */
        instruction_clobber(instruction, or_zero(to));
    else if ((word & 0xff800000) == 0x92000000 || (word & 0xffa0f800) == 0x04205000)
        instruction_clobber(instruction, to); /* and, addvl */
}

bool port_decode(struct window *text, uintptr_t pc, struct instruction *instruction)
{
    uint32_t word;
    if (pc % sizeof word || !window_read(text, pc, &word, sizeof word) || word >> 16 == 0)
        return false;
    instruction->size = sizeof word;
    if ((word & 0x1c000000) == 0x14000000)
        decode_control(word, pc, instruction);
    else if ((word & 0x3a000000) == 0x28000000)
        decode_pair(word, instruction);
    else if ((word & 0x3a000000) == 0x38000000)
        decode_single(word, instruction);
    else
        decode_arithmetic(word, instruction);
    return true;
}
