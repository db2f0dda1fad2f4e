/* The DWARF expressions that unwind tables use: arithmetic on registers and memory.  */
#include "runtime/unwind/frame.h"

enum {
    OP_ADDR = 0x03,
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_CONSTU,
    OP_CONSTS,
    OP_DUP,
    OP_DROP,
    OP_OVER,
    OP_PICK,
    OP_SWAP,
    OP_ROT,
    OP_ABS = 0x19,
    OP_AND,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_NEG,
    OP_NOT,
    OP_OR,
    OP_PLUS,
    OP_PLUS_UCONST,
    OP_SHL,
    OP_SHR,
    OP_SHRA,
    OP_XOR,
    OP_BRA,
    OP_EQ,
    OP_GE,
    OP_GT,
    OP_LE,
    OP_LT,
    OP_NE,
    OP_SKIP,
    OP_LIT0,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_DEREF_SIZE = 0x94,
    OP_NOP = 0x96
};

enum {
    MAX_VALUES = 16,
    MAX_OPERATIONS = 256,
    WORD_BITS = sizeof(uintptr_t) * 8
};

/* Any fault is recorded as a failure of CODE.  */
struct machine {
    const struct frame *frame;
    struct memory *memory;
    struct reader code;
    size_t depth;
    uintptr_t values[MAX_VALUES];
};

static uintptr_t fail(struct machine *machine)
{
    machine->code.failed = true;
    return 0;
}

static void push(struct machine *machine, uintptr_t value)
{
    if (machine->depth == MAX_VALUES)
        fail(machine);
    else
        machine->values[machine->depth++] = value;
}

static uintptr_t pop(struct machine *machine)
{
    return machine->depth ? machine->values[--machine->depth] : fail(machine);
}

static uintptr_t pick(struct machine *machine, size_t index)
{
    return index < machine->depth ? machine->values[machine->depth - 1 - index] : fail(machine);
}

/* Move the top value below the COUNT next ones.  */
static void sink(struct machine *machine, size_t count)
{
    uintptr_t top = pick(machine, 0);
    if (count >= machine->depth) {
        fail(machine);
        return;
    }
    uintptr_t *slot = &machine->values[machine->depth - 1];
    for (; count; count--, slot--)
        slot[0] = slot[-1];
    *slot = top;
}

static uintptr_t load(struct machine *machine, size_t size)
{
    uintptr_t value = 0;
    if (size > sizeof value || !window_read(&machine->memory->stack, pop(machine), &value, size))
        return fail(machine);
    return value;
}

static uintptr_t register_plus_offset(struct machine *machine, uintptr_t number)
{
    uintptr_t value = machine->frame->pc;
    if (number != PORT_PC && !frame_get(machine->frame, machine->memory, number, &value))
        return fail(machine);
    return value + (uintptr_t)reader_sleb(&machine->code);
}

static uintptr_t binary(struct machine *machine, uintptr_t op)
{
    uintptr_t right = pop(machine);
    uintptr_t left = pop(machine);
    switch (op) {
    case OP_AND:
        return left & right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_OR:
        return left | right;
    case OP_PLUS:
        return left + right;
    case OP_SHL:
        return right < WORD_BITS ? left << right : 0;
    case OP_SHR:
        return right < WORD_BITS ? left >> right : 0;
    case OP_SHRA:
        return (uintptr_t)((intptr_t)left >> (right < WORD_BITS ? right : WORD_BITS - 1));
    case OP_XOR:
        return left ^ right;
    case OP_EQ:
        return left == right;
    case OP_GE:
        return (intptr_t)left >= (intptr_t)right;
    case OP_GT:
        return (intptr_t)left > (intptr_t)right;
    case OP_LE:
        return (intptr_t)left <= (intptr_t)right;
    case OP_LT:
        return (intptr_t)left < (intptr_t)right;
    case OP_NE:
        return left != right;
    default:
        return fail(machine);
    }
}

/* The value that OP pushes.  */
static uintptr_t compute(struct machine *machine, uintptr_t op)
{
    struct reader *code = &machine->code;
    if (op >= OP_LIT0 && op <= OP_LIT31)
        return op - OP_LIT0;
    if (op >= OP_BREG0 && op <= OP_BREG31)
        return register_plus_offset(machine, op - OP_BREG0);
    if (op >= OP_CONST1U && op <= OP_CONST8S) {
        size_t size = (size_t)1 << (op - OP_CONST1U) / 2;
        return op & 1 ? (uintptr_t)reader_signed(code, size) : reader_unsigned(code, size);
    }
    switch (op) {
    case OP_ADDR:
        return reader_unsigned(code, sizeof(uintptr_t));
    case OP_CONSTU:
        return reader_uleb(code);
    case OP_CONSTS:
        return (uintptr_t)reader_sleb(code);
    case OP_BREGX:
        return register_plus_offset(machine, reader_uleb(code));
    case OP_DEREF:
        return load(machine, sizeof(uintptr_t));
    case OP_DEREF_SIZE:
        return load(machine, reader_unsigned(code, 1));
    case OP_DUP:
        return pick(machine, 0);
    case OP_OVER:
        return pick(machine, 1);
    case OP_PICK:
        return pick(machine, reader_unsigned(code, 1));
    case OP_ABS:
        return (intptr_t)pick(machine, 0) < 0 ? -pop(machine) : pop(machine);
    case OP_NEG:
        return -pop(machine);
    case OP_NOT:
        return ~pop(machine);
    case OP_PLUS_UCONST:
        return pop(machine) + reader_uleb(code);
    default:
        return binary(machine, op);
    }
}

static void execute(struct machine *machine, uintptr_t op)
{
    if (op == OP_SKIP || op == OP_BRA) {
        intptr_t distance = reader_signed(&machine->code, 2);
        if (op == OP_SKIP || pop(machine))
            machine->code.at += (uintptr_t)distance;
    } else if (op == OP_SWAP || op == OP_ROT) {
        sink(machine, op == OP_SWAP ? 1 : 2);
    } else if (op == OP_DROP) {
        pop(machine);
    } else if (op != OP_NOP) {
        push(machine, compute(machine, op));
    }
}

bool expression_evaluate(const struct frame *frame, struct memory *memory, uintptr_t address,
                         const uintptr_t *cfa, uintptr_t *result)
{
    struct machine machine = {frame, memory, {&memory->text, address, UINTPTR_MAX, false}, 0, {0}};
    uintptr_t size = reader_uleb(&machine.code);
    machine.code.end = machine.code.at + size;
    if (cfa)
        push(&machine, *cfa);
    for (int count = 0; reader_more(&machine.code); count++) {
        if (count == MAX_OPERATIONS)
            return false;
        execute(&machine, reader_unsigned(&machine.code, 1));
    }
    *result = pop(&machine);
    return !machine.code.failed;
}
