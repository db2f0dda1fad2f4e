/* Decodes ARM and Thumb instructions.  A pc with its low bit set is in Thumb code.  */
#include "runtime/unwind/port.h"

enum {
    STUB_REGISTER = 12, /* ip: the linker's stubs jump through it */
    ALWAYS = 14,
    ARM_PUSH_LR = 0x052de004, /* without its condition */
    THUMB_PUSH_LR = 0xb500
};

enum operation {
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MOVE,
    OPERATION_OTHER
};

/* How a load or store forms its address.  */
struct access {
    bool load, before, up, write_back;
    unsigned base;
};

/* Where the long encodings of both instruction sets keep these, in most cases.  */
static struct access access_of(uint32_t word)
{
    return (struct access){bit_field(word, 20, 1), bit_field(word, 24, 1), bit_field(word, 23, 1),
                           bit_field(word, 21, 1), bit_field(word, 16, 4)};
}

/* The pc as an operand is never followed.  */
static unsigned source(unsigned number)
{
    return number == PORT_PC ? REGISTER_UNKNOWN : number;
}

static void jump_through(unsigned via, struct instruction *instruction)
{
    instruction_go_via(instruction, via == PORT_RETURN ? FLOW_RETURN : FLOW_INDIRECT, source(via));
}

static void move_word(struct access access, unsigned number, intptr_t offset,
                      struct instruction *instruction)
{
    instruction_add(instruction, access.load ? EFFECT_LOAD : EFFECT_STORE, number,
                    source(access.base), offset);
    if (!access.load || number != PORT_PC)
        return;
    if (access.base == STUB_REGISTER || access.base == PORT_PC)
        instruction->flow = FLOW_TAIL_CALL;
    else
        instruction_go_via(instruction, access.base == PORT_SP ? FLOW_RETURN : FLOW_INDIRECT,
                           PORT_PC);
}

static void move_base(struct access access, intptr_t size, struct instruction *instruction)
{
    if (access.write_back)
        instruction_add(instruction, EFFECT_SET, access.base, source(access.base),
                        access.up ? size : -size);
}

/* One register, or two unless SECOND is unknown.  */
static void move_words(struct access access, unsigned first, unsigned second, uint32_t distance,
                       struct instruction *instruction)
{
    intptr_t offset = !access.before ? 0 : access.up ? (intptr_t)distance : -(intptr_t)distance;
    move_word(access, first, offset, instruction);
    move_word(access, second, offset + 4, instruction);
    move_base(access, (intptr_t)distance, instruction);
}

static void move_list(struct access access, uint32_t list, struct instruction *instruction)
{
    intptr_t size = 4 * __builtin_popcount(list);
    intptr_t offset = (access.up ? 0 : -size) + (access.before == access.up ? 4 : 0);
    bool loads_base = access.load && list >> access.base & 1;
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (list >> number & 1) {
            if (!loads_base || number != access.base)
                move_word(access, number, offset, instruction);
            offset += 4;
        }
    if (loads_base)
        instruction_clobber(instruction, access.base);
    else
        move_base(access, size, instruction);
}

/* vpush and vpop, which both instruction sets encode alike.  */
static bool decode_vector_list(uint32_t word, struct instruction *instruction)
{
    if ((word & 0x0e2f0e00) != 0x0c2d0a00)
        return false;
    move_base(access_of(word), (intptr_t)(word % 256 * 4), instruction);
    return true;
}

static void compute(enum operation operation, unsigned to, unsigned from, uint32_t amount,
                    struct instruction *instruction)
{
    unsigned base = operation == OPERATION_MOVE ? REGISTER_ZERO : source(from);
    instruction_add(instruction, EFFECT_SET, to,
                    operation == OPERATION_OTHER ? REGISTER_UNKNOWN : base,
                    (int32_t)(operation == OPERATION_SUBTRACT ? -amount : amount));
}

static void combine(enum operation operation, unsigned to, unsigned from, unsigned other,
                    struct instruction *instruction)
{
    if (to == PORT_PC)
        jump_through(operation == OPERATION_MOVE ? other : PORT_PC, instruction);
    else if (operation == OPERATION_MOVE)
        instruction_add(instruction, EFFECT_SET, to, source(other), 0);
    else if (operation == OPERATION_OTHER)
        instruction_clobber(instruction, to);
    else
        instruction_add(instruction, operation == OPERATION_ADD ? EFFECT_ADD : EFFECT_SUBTRACT, to,
                        source(from), (intptr_t)source(other));
}

static uint32_t rotate_right(uint32_t value, unsigned count)
{
    return value >> count | value << (-count % 32);
}

static void decode_arm_data(uint32_t word, struct instruction *instruction)
{
    unsigned code = bit_field(word, 21, 4);
    unsigned to = bit_field(word, 12, 4);
    unsigned from = bit_field(word, 16, 4);
    enum operation operation = code == 4    ? OPERATION_ADD
                               : code == 2  ? OPERATION_SUBTRACT
                               : code == 13 ? OPERATION_MOVE
                                            : OPERATION_OTHER;
    if ((word & 0x0ff00000) == 0x03000000) /* movw */
        compute(OPERATION_MOVE, to, from, from << 12 | word % 4096, instruction);
    else if ((word & 0x0ff00000) == 0x03400000) /* movt */
        instruction_clobber(instruction, to);
    else if (code / 4 == 2) /* comparisons */
        return;
    else if (bit_field(word, 25, 1) && to != PORT_PC)
        compute(operation, to, from, rotate_right(word % 256, 2 * bit_field(word, 8, 4)),
                instruction);
    else
        combine(word & 0x02000ff0 ? OPERATION_OTHER : operation, to, from, word % 16, instruction);
}

static void decode_arm_access(uint32_t word, struct instruction *instruction)
{
    struct access access = access_of(word);
    unsigned number = bit_field(word, 12, 4);
    access.write_back |= !access.before;
    if ((word & 0x0e400000) == 0x04000000) { /* ldr, str */
        move_words(access, number, REGISTER_UNKNOWN, word % 4096, instruction);
    } else if ((word & 0x0e5000d0) == 0x004000d0 && number < PORT_RETURN) { /* ldrd, strd */
        access.load = !bit_field(word, 5, 1);
        move_words(access, number, number + 1, bit_field(word, 8, 4) << 4 | word % 16, instruction);
    } else if ((word & 0x0e50f010) == 0x0610f000) { /* ldr pc, from a table */
        jump_through(PORT_PC, instruction);
    }
}

static void decode_arm(uint32_t word, uintptr_t pc, struct instruction *instruction)
{
    uintptr_t target = pc + 8 + (uintptr_t)sign_extend(word, 24) * 4;
    if (word >> 28 > ALWAYS) {
        if (word >> 25 == 0xfa >> 1) /* blx */
            instruction_go(instruction, FLOW_CALL, target + 2 * bit_field(word, 24, 1) + 1);
    } else if ((word & 0x0e000000) == 0x0a000000) {
        instruction_go(instruction, bit_field(word, 24, 1) ? FLOW_CALL : FLOW_JUMP, target);
    } else if ((word & 0x0ffffff0) == 0x012fff10) { /* bx */
        jump_through(word % 16, instruction);
    } else if ((word & 0x0ffffff0) == 0x012fff30) { /* blx */
        instruction->flow = FLOW_CALL;
    } else if ((word & 0x0f000000) == 0x0f000000) {
        instruction->flow = FLOW_SYSTEM_CALL;
    } else if ((word & 0x0ff000f0) == 0x07f000f0) { /* udf */
        instruction->flow = FLOW_STOP;
    } else if ((word & 0x0e000000) == 0x08000000) {
        move_list(access_of(word), word % 65536, instruction);
    } else if ((word & 0x0c000000) == 0 && (word & 0x02000090) != 0x00000090) {
        decode_arm_data(word, instruction);
    } else if (!decode_vector_list(word, instruction)) {
        decode_arm_access(word, instruction);
    }
    instruction->conditional = word >> 28 < ALWAYS && instruction->flow != FLOW_NEXT;
}

static size_t thumb_size(uint32_t half)
{
    return half >= 0xe800 ? 4 : 2;
}

/* An IT instruction counts as a branch around its block.  */
static void decode_if_then(struct window *text, uint32_t mask, uintptr_t pc,
                           struct instruction *instruction)
{
    uint16_t half;
    for (pc += 2; mask % 16 && window_read(text, pc - 1, &half, sizeof half); mask *= 2)
        pc += thumb_size(half);
    instruction_branch(instruction, pc);
}

/* The short instructions that begin with 0xb.  */
static void decode_thumb_miscellany(struct window *text, uint32_t half, uintptr_t pc,
                                    struct instruction *instruction)
{
    bool pop = bit_field(half, 11, 1);
    if (half >> 8 == 0xb0)
        compute(half & 0x80 ? OPERATION_SUBTRACT : OPERATION_ADD, PORT_SP, PORT_SP, half % 128 * 4,
                instruction);
    else if ((half & 0xf600) == 0xb400)
        move_list((struct access){pop, !pop, pop, true, PORT_SP},
                  half % 256 | bit_field(half, 8, 1) << (pop ? PORT_PC : PORT_RETURN), instruction);
    else if ((half & 0xf500) == 0xb100) /* cbz */
        instruction_branch(instruction,
                           pc + 4 + (bit_field(half, 9, 1) << 6 | bit_field(half, 3, 5) << 1));
    else if (half >> 8 == 0xbf && half % 16)
        decode_if_then(text, half % 16, pc, instruction);
}

/* The short instructions that can name all registers.  */
static void decode_thumb_high(uint32_t half, uintptr_t pc, struct instruction *instruction)
{
    unsigned to = bit_field(half, 7, 1) << 3 | half % 8;
    unsigned other = bit_field(half, 3, 4);
    if (half >> 8 == 0x44 || half >> 8 == 0x46)
        combine(half >> 8 == 0x44 ? OPERATION_ADD : OPERATION_MOVE, to, to, other, instruction);
    else if (half == 0x4778) /* bx pc, which goes on in ARM code */
        instruction_go(instruction, FLOW_JUMP, (pc + 4) & ~(uintptr_t)3);
    else if (half >> 7 == 0x4700 >> 7)
        jump_through(other, instruction);
    else if ((half & 0xff87) == 0x4780)
        instruction->flow = FLOW_CALL;
}

static void decode_thumb_short(struct window *text, uint32_t half, uintptr_t pc,
                               struct instruction *instruction)
{
    unsigned number = bit_field(half, 8, 3);
    uint32_t byte = half % 256;
    switch (half >> 11 << 3) {
    case 0x18: /* adds and subs, of a register or of three bits */
        compute(half & 0x400 ? bit_field(half, 9, 1) : OPERATION_OTHER, half % 8,
                bit_field(half, 3, 3), bit_field(half, 6, 3), instruction);
        break;
    case 0x20:
        compute(OPERATION_MOVE, number, number, byte, instruction);
        break;
    case 0x30:
    case 0x38:
        compute(bit_field(half, 11, 1), number, number, byte, instruction);
        break;
    case 0x40:
        decode_thumb_high(half, pc, instruction);
        break;
    case 0x48: /* ldr, of a literal */
        instruction_clobber(instruction, number);
        break;
    case 0x90:
    case 0x98:
        instruction_add(instruction, half & 0x800 ? EFFECT_LOAD : EFFECT_STORE, number, PORT_SP,
                        (intptr_t)byte * 4);
        break;
    case 0xa8:
        compute(OPERATION_ADD, number, PORT_SP, byte * 4, instruction);
        break;
    case 0xb0:
    case 0xb8:
        decode_thumb_miscellany(text, half, pc, instruction);
        break;
    case 0xd0:
    case 0xd8:
        if (bit_field(half, 8, 4) < ALWAYS)
            instruction_branch(instruction, pc + 4 + (uintptr_t)sign_extend(byte, 8) * 2);
        else
            instruction->flow = half >> 8 == 0xdf ? FLOW_SYSTEM_CALL : FLOW_STOP;
        break;
    case 0xe0:
        instruction_go(instruction, FLOW_JUMP, pc + 4 + (uintptr_t)sign_extend(half, 11) * 2);
        break;
    default:
        break;
    }
}

static void decode_thumb_branch(uint32_t word, uintptr_t pc, struct instruction *instruction)
{
    uint32_t sign = bit_field(word, 26, 1);
    uint32_t j1 = bit_field(word, 13, 1);
    uint32_t j2 = bit_field(word, 11, 1);
    uint32_t far = sign << 23 | (uint32_t)(j1 == sign) << 22 | (uint32_t)(j2 == sign) << 21 |
                   bit_field(word, 16, 10) << 11 | word % 2048;
    uint32_t near = sign << 19 | j2 << 18 | j1 << 17 | bit_field(word, 16, 6) << 11 | word % 2048;
    uintptr_t target = pc + 4 + (uintptr_t)sign_extend(far, 24) * 2;
    if (word & 0x4000) /* bl, or blx to ARM code */
        instruction_go(instruction, FLOW_CALL, word & 0x1000 ? target : target & ~(uintptr_t)3);
    else if (word & 0x1000)
        instruction_go(instruction, FLOW_JUMP, target);
    else if (bit_field(word, 22, 4) < ALWAYS)
        instruction_branch(instruction, pc + 4 + (uintptr_t)sign_extend(near, 20) * 2);
    else if (word >> 20 == 0xf7f) /* udf */
        instruction->flow = FLOW_STOP;
}

static uint32_t expand_immediate(uint32_t bits)
{
    static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};
    return bits < 1024 ? bits % 256 * patterns[bits / 256]
                       : rotate_right(bits % 128 + 128, bits / 128);
}

static void decode_thumb_data(uint32_t word, struct instruction *instruction)
{
    unsigned code = bit_field(word, 21, 4);
    unsigned to = bit_field(word, 8, 4);
    unsigned from = bit_field(word, 16, 4);
    uint32_t bits = bit_field(word, 26, 1) << 11 | bit_field(word, 12, 3) << 8 | word % 256;
    enum operation operation = code == 8                      ? OPERATION_ADD
                               : code == 13                   ? OPERATION_SUBTRACT
                               : code == 2 && from == PORT_PC ? OPERATION_MOVE
                                                              : OPERATION_OTHER;
    if (to == PORT_PC) /* comparisons */
        return;
    if (word >> 28 == 0xe)
        combine(word & 0x70f0 ? OPERATION_OTHER : operation, to, from, word % 16, instruction);
    else if (!bit_field(word, 25, 1))
        compute(operation, to, from, expand_immediate(bits), instruction);
    else if (code == 2) /* movw */
        compute(OPERATION_MOVE, to, from, from << 12 | bits, instruction);
    else /* addw, subw */
        compute(code == 0   ? OPERATION_ADD
                : code == 5 ? OPERATION_SUBTRACT
                            : OPERATION_OTHER,
                to, from, bits, instruction);
}

/* ldr and str, with twelve bits of offset, eight, or a register.  */
static void decode_thumb_word(uint32_t word, struct instruction *instruction)
{
    struct access access = {bit_field(word, 20, 1), true, true, false, bit_field(word, 16, 4)};
    uint32_t distance = word % 4096;
    if (!bit_field(word, 23, 1) && access.base != PORT_PC) {
        distance = word % 256;
        access.before = bit_field(word, 10, 1);
        access.up = bit_field(word, 9, 1);
        access.write_back = bit_field(word, 8, 1);
        if (!bit_field(word, 11, 1))
            access.base = REGISTER_UNKNOWN;
    }
    move_words(access, bit_field(word, 12, 4), REGISTER_UNKNOWN, distance, instruction);
}

static void decode_thumb_long(uint32_t word, uintptr_t pc, struct instruction *instruction)
{
    if ((word & 0xf8008000) == 0xf0008000)
        decode_thumb_branch(word, pc, instruction);
    else if ((word & 0xf8000000) == 0xf0000000 || (word & 0xfe000000) == 0xea000000)
        decode_thumb_data(word, instruction);
    else if ((word & 0xff600000) == 0xf8400000)
        decode_thumb_word(word, instruction);
    else if ((word & 0xfe400000) == 0xe8000000)
        move_list(access_of(word), word % 65536, instruction);
    else if ((word & 0xfff0ffe0) == 0xe8d0f000) /* tbb, tbh */
        jump_through(PORT_PC, instruction);
    else if ((word & 0xfe400000) == 0xe8400000 && word & 0x01200000) /* ldrd, strd */
        move_words(access_of(word), bit_field(word, 12, 4), bit_field(word, 8, 4), word % 256 * 4,
                   instruction);
    else if (word >> 28 == 0xe)
        decode_vector_list(word, instruction);
}

/* A direct call right after a push of lr is of __gnu_mcount_nc, which pops it again.  */
static bool calls_hook(struct window *text, uintptr_t pc, const struct instruction *instruction)
{
    uint32_t before;
    return instruction->flow == FLOW_CALL && instruction->target &&
           window_read(text, (pc & ~(uintptr_t)1) - sizeof before, &before, sizeof before) &&
           (pc % 2 ? before >> 16 == THUMB_PUSH_LR : bit_field(before, 0, 28) == ARM_PUSH_LR);
}

bool port_decode(struct window *text, uintptr_t pc, struct instruction *instruction)
{
    uintptr_t address = pc & ~(uintptr_t)1;
    uint16_t halves[2] = {0, 0};
    if (pc % 4 == 2 || !window_read(text, address, &halves[0], sizeof halves[0]))
        return false;
    instruction->size = pc % 2 ? thumb_size(halves[0]) : 4;
    if (instruction->size == 2)
        decode_thumb_short(text, halves[0], pc, instruction);
    else if (!window_read(text, address + 2, &halves[1], sizeof halves[1]))
        return false;
    else if (pc % 2)
        decode_thumb_long((uint32_t)halves[0] << 16 | halves[1], pc, instruction);
    else
        decode_arm((uint32_t)halves[1] << 16 | halves[0], pc, instruction);
    instruction->transparent = calls_hook(text, pc, instruction);
    if (instruction->transparent)
        compute(OPERATION_ADD, PORT_SP, PORT_SP, 4, instruction);
    return true;
}
