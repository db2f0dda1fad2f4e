/* Decodes RV64 instructions, compressed ones included.  */
#include "runtime/unwind/port.h"

enum {
    OPCODE_LOAD = 0x03,
    OPCODE_IMMEDIATE = 0x13,
    OPCODE_IMMEDIATE_32 = 0x1b,
    OPCODE_STORE = 0x23,
    OPCODE_REGISTERS = 0x33,
    OPCODE_LUI = 0x37,
    OPCODE_BRANCH = 0x63,
    OPCODE_JALR = 0x67,
    OPCODE_JAL = 0x6f,
    ECALL = 0x00000073,
    EBREAK = 0x00100073,
    DOUBLEWORD = 3,
    STUB_REGISTER = 6 /* t1: tail calls jump through it, and PLT stubs link in it */
};

static unsigned register_at(uint32_t word, unsigned low)
{
    unsigned number = bit_field(word, low, 5);
    return number ? number : REGISTER_ZERO;
}

/* An immediate whose bits are strewn over WORD.  From bit TOP down, each character of PLACES gives
   the weight of one bit in base 36, or is a dot for a bit that is not part of it.  */
static uint32_t gather(uint32_t word, unsigned top, const char *places)
{
    uint32_t value = 0;
    for (; *places; places++, top--)
        if (*places != '.')
            value |= bit_field(word, top, 1)
                     << (*places > '9' ? *places - 'a' + 10 : *places - '0');
    return value;
}

static uintptr_t relative(uintptr_t pc, uint32_t distance, unsigned bits)
{
    return pc + (uintptr_t)sign_extend(distance, bits);
}

static void jump_through(unsigned link, unsigned via, struct instruction *instruction)
{
    if (link == PORT_RETURN)
        instruction->flow = FLOW_CALL;
    else if (via == STUB_REGISTER || link == STUB_REGISTER)
        instruction->flow = FLOW_TAIL_CALL;
    else
        instruction_go_via(instruction, via == PORT_RETURN ? FLOW_RETURN : FLOW_INDIRECT, via);
}

static void decode_full(uint32_t word, uintptr_t pc, struct instruction *instruction)
{
    unsigned to = register_at(word, 7);
    unsigned from = register_at(word, 15);
    unsigned other = register_at(word, 20);
    unsigned function = bit_field(word, 12, 3);
    intptr_t immediate = sign_extend(word >> 20, 12);
    switch (word % 128) {
    case OPCODE_LOAD:
        instruction_add(instruction, EFFECT_LOAD, to,
                        function == DOUBLEWORD ? from : REGISTER_UNKNOWN, immediate);
        break;
    case OPCODE_STORE:
        if (function == DOUBLEWORD)
            instruction_add(instruction, EFFECT_STORE, other, from,
                            sign_extend(word >> 25 << 5 | bit_field(word, 7, 5), 12));
        break;
    case OPCODE_IMMEDIATE:
    case OPCODE_IMMEDIATE_32:
        instruction_add(instruction, EFFECT_SET, to, function ? REGISTER_UNKNOWN : from, immediate);
        break;
    case OPCODE_REGISTERS:
        instruction_add(instruction, word >> 30 ? EFFECT_SUBTRACT : EFFECT_ADD, to,
                        word & 0xbe007000 ? REGISTER_UNKNOWN : from, other);
        break;
    case OPCODE_LUI:
        instruction_add(instruction, EFFECT_SET, to, REGISTER_ZERO,
                        sign_extend(word & 0xfffff000, 32));
        break;
    case OPCODE_BRANCH:
        instruction_branch(instruction,
                           relative(pc, gather(word, 31, "ca98765.............4321b"), 13));
        break;
    case OPCODE_JAL:
        instruction_go(instruction, to == PORT_RETURN ? FLOW_CALL : FLOW_JUMP,
                       relative(pc, gather(word, 31, "ka987654321bjihgfedc"), 21));
        break;
    case OPCODE_JALR:
        jump_through(to, from, instruction);
        break;
    default:
        if (word == ECALL || word == EBREAK)
            instruction->flow = word == ECALL ? FLOW_SYSTEM_CALL : FLOW_STOP;
    }
}

/* c.mv, c.add, c.jr, c.jalr and c.ebreak.  */
static void decode_register_pair(uint32_t half, struct instruction *instruction)
{
    unsigned first = register_at(half, 7);
    unsigned second = register_at(half, 2);
    bool variant = bit_field(half, 12, 1);
    if (second != REGISTER_ZERO)
        instruction_add(instruction, EFFECT_ADD, first, second, variant ? first : REGISTER_ZERO);
    else if (first != REGISTER_ZERO)
        jump_through(variant ? PORT_RETURN : REGISTER_ZERO, first, instruction);
    else
        instruction->flow = FLOW_STOP;
}

static void decode_compressed(uint32_t half, uintptr_t pc, struct instruction *instruction)
{
    unsigned to = register_at(half, 7);
    intptr_t small = sign_extend(bit_field(half, 12, 1) << 5 | bit_field(half, 2, 5), 6);
    switch (half & 0xe003) {
    case 0x0000: /* c.addi4spn */
        instruction_add(instruction, EFFECT_SET, 8 + bit_field(half, 2, 3), PORT_SP,
                        gather(half, 12, "54987623"));
        break;
    case 0x0001: /* c.addi */
    case 0x2001: /* c.addiw */
        instruction_add(instruction, EFFECT_SET, to, to, small);
        break;
    case 0x4001: /* c.li */
        instruction_add(instruction, EFFECT_SET, to, REGISTER_ZERO, small);
        break;
    case 0x6001: /* c.addi16sp, c.lui */
        if (to == PORT_SP)
            instruction_add(instruction, EFFECT_SET, to, to,
                            sign_extend(gather(half, 12, "9.....46875"), 10));
        else
            instruction_add(instruction, EFFECT_SET, to, REGISTER_ZERO, small * 4096);
        break;
    case 0xa001: /* c.j */
        instruction_go(instruction, FLOW_JUMP, relative(pc, gather(half, 12, "b498a673215"), 12));
        break;
    case 0xc001: /* c.beqz */
    case 0xe001: /* c.bnez */
        instruction_branch(instruction, relative(pc, gather(half, 12, "843...76215"), 9));
        break;
    case 0x6002: /* c.ldsp */
        instruction_add(instruction, EFFECT_LOAD, to, PORT_SP, gather(half, 12, "5.....43876"));
        break;
    case 0xe002: /* c.sdsp */
        instruction_add(instruction, EFFECT_STORE, register_at(half, 2), PORT_SP,
                        gather(half, 12, "543876"));
        break;
    case 0x8002:
        decode_register_pair(half, instruction);
        break;
    default:
        break;
    }
}

bool port_decode(struct window *text, uintptr_t pc, struct instruction *instruction)
{
    uint16_t half;
    uint32_t word;
    if (pc % sizeof half || !window_read(text, pc, &half, sizeof half) || !half)
        return false;
    instruction->size = half % 4 == 3 ? sizeof word : sizeof half;
    if (instruction->size == sizeof half)
        decode_compressed(half, pc, instruction);
    else if (window_read(text, pc, &word, sizeof word))
        decode_full(word, pc, instruction);
    else
        return false;
    return true;
}
