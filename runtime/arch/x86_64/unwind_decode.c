/* Decodes x86 instructions, in the mode that the runtime is built for.  */
#include "runtime/unwind/port.h"

enum {
    WORD = sizeof(uintptr_t),
    LONG_MODE = WORD == 8,
    LONGEST_INSTRUCTION = 15,
    ESCAPED = 0x100, /* added to an opcode that follows 0f */
    VECTOR = 0x200,  /* stands for all opcodes that play no part */
    REX_B = 1,
    REX_X = 2,
    REX_R = 4,
    REX_W = 8
};

/* What follows each opcode: nothing (.), a ModRM byte (m), an immediate of one byte (b), two (w),
   two or four (z), the operand's size (v) or an address's (o), ModRM and an immediate (B, Z), or
   ModRM and, for a test, an immediate (t).  The rest are prefixes (p), escapes (e), and what traps
   or compilers do not emit (x).  */
static const char plain_forms[] = "mmmmbzxxmmmmbzxe"
                                  "mmmmbzxxmmmmbzxx"
                                  "mmmmbzpxmmmmbzpx"
                                  "mmmmbzpxmmmmbzpx"
                                  "................"
                                  "................"
                                  "xxemppppzZbBxxxx"
                                  "bbbbbbbbbbbbbbbb"
                                  "BZxBmmmmmmmmmmmm"
                                  "..........x....."
                                  "oooo....bz......"
                                  "bbbbbbbbvvvvvvvv"
                                  "BBw.eeBZx.xxxbxx"
                                  "mmmmxxx.mmmmmmmm"
                                  "bbbbxxxxzzxbxxxx"
                                  "pxppx.tt......mm";
static const char escaped_forms[] = "mmmmx.xxxxxxxmxx"
                                    "mmmmmmmmmmmmmmmm"
                                    "xxxxxxxxmmmmmmmm"
                                    "x.x..xxxexexxxxx"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "BBBBmmm.mmmmmmmm"
                                    "zzzzzzzzzzzzzzzz"
                                    "mmmmmmmmmmmmmmmm"
                                    "xx.mBmxxxxxmBmmm"
                                    "mmmmmmmmmxBmmmmm"
                                    "mmBmBBBm........"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmm"
                                    "mmmmmmmmmmmmmmmx";

struct fields {
    struct reader code;
    unsigned opcode;
    unsigned rex;
    bool short_operand, short_address;
    bool direct;        /* the ModRM operand is the register BASE, not memory */
    bool absolute;      /* or memory at a fixed address */
    unsigned extension; /* the middle of ModRM */
    unsigned base;      /* REGISTER_UNKNOWN unless the address is just it plus DISPLACEMENT */
    intptr_t displacement;
    intptr_t immediate;
};

static unsigned next_byte(struct fields *fields)
{
    return (unsigned)reader_unsigned(&fields->code, 1);
}

/* The DWARF number of the register that three bits and one of REX name.  */
static unsigned named(const struct fields *fields, unsigned bits, unsigned rex_bit)
{
    static const uint8_t long_mode[] = {0, 2, 1, 3, 7, 6, 4, 5};
    if (fields->rex & rex_bit)
        return bits % 8 + 8;
    return LONG_MODE ? long_mode[bits % 8] : bits % 8;
}

static char form_in_map(unsigned map, unsigned opcode)
{
    if (map == 1)
        return opcode == 0x77 || escaped_forms[opcode] == 'B' ? escaped_forms[opcode] : 'm';
    return map == 3 ? 'B' : 'm';
}

/* Read what follows 0f, or the first byte of a VEX or EVEX prefix.  */
static char read_escaped(struct fields *fields)
{
    unsigned escape = fields->opcode;
    unsigned byte = next_byte(fields);
    fields->opcode = VECTOR;
    if (escape != 0x0f) {
        reader_skip(&fields->code, escape == 0x62 ? 2 : escape == 0xc4);
        return form_in_map(escape == 0xc5 ? 1 : byte % 8, next_byte(fields));
    }
    if (escaped_forms[byte] == 'e')
        return form_in_map(byte == 0x38 ? 2 : 3, next_byte(fields));
    fields->opcode = ESCAPED + byte;
    return escaped_forms[byte];
}

static char read_opcode(struct fields *fields)
{
    unsigned byte = next_byte(fields);
    for (; plain_forms[byte] == 'p'; byte = next_byte(fields)) {
        fields->short_operand |= byte == 0x66;
        fields->short_address |= byte == 0x67;
    }
    if (LONG_MODE && byte >> 4 == 4) {
        fields->rex = byte;
        fields->short_operand &= !(byte & REX_W);
        byte = next_byte(fields);
    }
    fields->opcode = byte;
    return plain_forms[byte] == 'e' ? read_escaped(fields) : plain_forms[byte];
}

static void read_modrm(struct fields *fields)
{
    unsigned modrm = next_byte(fields);
    unsigned mode = modrm >> 6;
    unsigned base = modrm % 8;
    bool indexed = false;
    fields->extension = bit_field(modrm, 3, 3);
    fields->direct = mode == 3;
    if (!fields->direct && base == 4) {
        unsigned sib = next_byte(fields);
        indexed = bit_field(sib, 3, 3) != 4 || fields->rex & REX_X;
        base = sib % 8;
    }
    bool baseless = mode == 0 && base == 5;
    fields->absolute = baseless && !indexed;
    fields->base = baseless || indexed ? REGISTER_UNKNOWN : named(fields, base, REX_B);
    if (baseless || mode == 1 || mode == 2)
        fields->displacement = reader_signed(&fields->code, mode == 1 ? 1 : 4);
}

static size_t immediate_size(const struct fields *fields, char form)
{
    size_t full = fields->short_operand ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'z':
    case 'Z':
        return full;
    case 'v':
        return fields->rex & REX_W ? 8 : full;
    case 'o':
        return fields->short_address ? WORD / 2 : WORD;
    case 't':
        return fields->extension > 1 ? 0 : fields->opcode == 0xf6 ? 1 : full;
    default:
        return 0;
    }
}

static void push(struct instruction *instruction, unsigned number)
{
    instruction_add(instruction, EFFECT_STORE, number, PORT_SP, -WORD);
    instruction_add(instruction, EFFECT_SET, PORT_SP, PORT_SP, -WORD);
}

static void pop(struct instruction *instruction, unsigned number)
{
    instruction_add(instruction, EFFECT_SET, PORT_SP, PORT_SP, WORD);
    instruction_add(instruction, EFFECT_LOAD, number, PORT_SP, -WORD);
}

/* The instructions with two operands that are as wide as an address.  */
static void describe_arithmetic(const struct fields *fields, struct instruction *instruction)
{
    unsigned reg = named(fields, fields->extension, REX_R);
    unsigned other = fields->direct ? fields->base : REGISTER_UNKNOWN;
    enum effect_kind add_or_subtract = fields->opcode & 8 ? EFFECT_SUBTRACT : EFFECT_ADD;
    switch (fields->opcode) {
    case 0x01:
    case 0x29:
        instruction_add(instruction, add_or_subtract, other, other, (intptr_t)reg);
        break;
    case 0x03:
    case 0x2b:
        instruction_add(instruction, add_or_subtract, reg, reg, (intptr_t)other);
        break;
    case 0x81:
    case 0x83:
        if (fields->extension == 0 || fields->extension == 5) /* add, sub */
            instruction_add(instruction, EFFECT_SET, other, other,
                            fields->extension ? (intptr_t)(0 - (uintptr_t)fields->immediate)
                                              : fields->immediate);
        else if (fields->extension != 7) /* cmp */
            instruction_clobber(instruction, other);
        break;
    case 0x89:
        if (fields->direct)
            instruction_add(instruction, EFFECT_SET, other, reg, 0);
        else
            instruction_add(instruction, EFFECT_STORE, reg, fields->base, fields->displacement);
        break;
    case 0x8b:
    case 0x8d: /* lea */
        instruction_add(instruction,
                        fields->direct || fields->opcode == 0x8d ? EFFECT_SET : EFFECT_LOAD, reg,
                        fields->base, fields->displacement);
        break;
    default:
        break;
    }
}

static void describe_ff(const struct fields *fields, struct instruction *instruction)
{
    /* A jump through the global offset table, which i386 finds in ebx, is to another function.  */
    bool leaves = fields->absolute || (!LONG_MODE && !fields->direct && fields->base == 3);
    if (fields->extension == 2)
        instruction->flow = FLOW_CALL;
    else if (fields->extension == 4)
        instruction->flow = leaves ? FLOW_TAIL_CALL : FLOW_INDIRECT;
    else if (fields->extension == 6)
        push(instruction, REGISTER_UNKNOWN);
    else if (fields->extension > 1)
        instruction->flow = FLOW_STOP;
}

/* The opcodes that come in runs, with a register or a condition in their low bits.  */
static bool describe_run(const struct fields *fields, uintptr_t target,
                         struct instruction *instruction)
{
    unsigned opcode = fields->opcode;
    unsigned number = named(fields, opcode, REX_B);
    if (opcode >> 4 == 7 || opcode >> 4 == (ESCAPED + 0x80) >> 4 || opcode >> 2 == 0xe0 >> 2)
        instruction_branch(instruction, target);
    else if (opcode >> 3 == 0x50 >> 3)
        push(instruction, number);
    else if (opcode >> 3 == 0x58 >> 3)
        pop(instruction, number);
    else if (opcode >> 3 == 0x40 >> 3) /* inc */
        instruction_add(instruction, EFFECT_SET, number, number, 1);
    else if (opcode >> 3 == 0xb8 >> 3 || opcode == 0xb0) /* musl numbers system calls in al */
        instruction_add(instruction, EFFECT_SET, number, REGISTER_ZERO, fields->immediate);
    else
        return false;
    return true;
}

static void describe(const struct fields *fields, struct instruction *instruction)
{
    uintptr_t target = fields->code.at + (uintptr_t)fields->immediate;
    switch (fields->opcode) {
    case 0x31: /* xor */
        if (fields->direct && fields->base == named(fields, fields->extension, REX_R))
            instruction_add(instruction, EFFECT_SET, fields->base, REGISTER_ZERO, 0);
        break;
    case 0xc7:
        if (fields->direct)
            instruction_add(instruction, EFFECT_SET, fields->base, REGISTER_ZERO,
                            fields->immediate);
        break;
    case 0x68:
    case 0x6a:
    case 0x9c:
        push(instruction, REGISTER_UNKNOWN);
        break;
    case 0x8f:
    case 0x9d:
        pop(instruction, REGISTER_UNKNOWN);
        break;
    case 0xc9: /* leave */
        instruction_add(instruction, EFFECT_SET, PORT_SP, PORT_FP, 0);
        pop(instruction, PORT_FP);
        break;
    case 0xc2:
    case 0xc3:
        instruction_go_via(instruction, FLOW_RETURN, PORT_RETURN);
        break;
    case 0xcd:
    case ESCAPED + 0x05:
        instruction->flow = FLOW_SYSTEM_CALL;
        break;
    case 0xe8: /* on i386, a call of the next instruction only fetches the pc */
        if (LONG_MODE || fields->immediate)
            instruction_go(instruction, FLOW_CALL, target);
        else
            push(instruction, REGISTER_UNKNOWN);
        break;
    case 0xe9:
    case 0xeb:
        instruction_go(instruction, FLOW_JUMP, target);
        break;
    case 0xff:
        describe_ff(fields, instruction);
        break;
    default:
        if (!describe_run(fields, target, instruction) &&
            (LONG_MODE ? fields->rex & REX_W : !fields->short_operand))
            describe_arithmetic(fields, instruction);
    }
}

static bool is_passive(const struct fields *fields)
{
    unsigned opcode = fields->opcode;
    bool compares = (opcode >= 0x38 && opcode <= 0x3d) || opcode == 0x84 || opcode == 0x85 ||
                    opcode == 0xa8 || opcode == 0xa9 ||
                    (opcode >= 0x80 && opcode <= 0x83 && fields->extension == 7) ||
                    (opcode >> 1 == 0xf6 >> 1 && fields->extension == 0);
    bool moves = (opcode >= 0x88 && opcode <= 0x8b) || opcode == 0x63 || opcode == 0xa1 ||
                 (opcode & ~9U) == ESCAPED + 0xb6; /* movzx, movsx */
    bool follows_pointer = opcode == 0x8b && !fields->absolute &&
                           (fields->base == REGISTER_UNKNOWN ||
                            fields->base == named(fields, fields->extension, REX_R));
    bool pauses = opcode == 0x90 || opcode == ESCAPED + 0x1f;
    return compares || (moves && !follows_pointer) || pauses;
}

bool port_decode(struct window *text, uintptr_t pc, struct instruction *instruction)
{
    struct fields fields = {.code = {text, pc, pc + LONGEST_INSTRUCTION, false}};
    char form = read_opcode(&fields);
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
        read_modrm(&fields);
    size_t size = immediate_size(&fields, form);
    if (size)
        fields.immediate = reader_signed(&fields.code, size);
    if (fields.code.failed || form == 'x' || form == 'p')
        return false;
    instruction->size = fields.code.at - pc;
    instruction->passive = is_passive(&fields);
    describe(&fields, instruction);
    return true;
}
