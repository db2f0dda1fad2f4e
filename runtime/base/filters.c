#include "runtime/base/filters.h"

#include "arch.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MOST_FILTERS = 64,
    /* Twice the longest filter that the kernel takes.  */
    MOST_INSTRUCTIONS = 8192,
    SCRATCH_WORDS = 16
};

/* Classic BPF, as far as seccomp takes it.  A code is a class, an operation and a source.  */
enum {
    CLASS_BITS = 0x07,
    OPERATION_BITS = 0xf0,
    FROM_X = 0x08,

    CLASS_ARITHMETIC = 0x04,
    CLASS_JUMP = 0x05,

    LOAD_CONSTANT = 0x00,
    LOAD_X_CONSTANT = 0x01,
    STORE = 0x02,
    STORE_X = 0x03,
    JUMP = 0x05,
    RETURN_CONSTANT = 0x06,
    COPY_TO_X = 0x07,
    RETURN_A = 0x16,
    LOAD_INPUT = 0x20,
    LOAD_SCRATCH = 0x60,
    LOAD_X_SCRATCH = 0x61,
    LOAD_LENGTH = 0x80,
    LOAD_X_LENGTH = 0x81,
    COPY_TO_A = 0x87
};

enum {
    ADD = 0x00,
    SUBTRACT = 0x10,
    MULTIPLY = 0x20,
    DIVIDE = 0x30,
    OR = 0x40,
    AND = 0x50,
    SHIFT_LEFT = 0x60,
    SHIFT_RIGHT = 0x70,
    NEGATE = 0x80 /* and exclusive or */
};

enum {
    IF_EQUAL = 0x10,
    IF_GREATER = 0x20,
    IF_NOT_LESS = 0x30
};

/* The upper half of a filter's answer.  */
enum {
    ACTION_KILL = 0,
    ACTION_LOG = 0x7ffc,
    ACTION_ALLOW = 0x7fff
};

/* The kernel's struct seccomp_data.  */
union input {
    struct {
        uint32_t number, machine;
        uint64_t pc, arguments[6];
    } call;
    uint32_t words[16];
};

struct registers {
    uint32_t a, x;
    uint32_t scratch[SCRATCH_WORDS];
};

/* Not mapped on demand: an earlier filter may forbid that, and the keeper unmaps the heap.  */
static struct filter_instruction instructions[MOST_INSTRUCTIONS];
/* Filter I ends where the next starts.  An empty one allows nothing, and so does one more than
   MOST_FILTERS.  */
static size_t starts[MOST_FILTERS + 2];
static uint32_t machine;

/* Storing a count releases the filters below it.  The thread that is adding one, known by its
   thread pointer, goes by COMMITTED, and all others by ANNOUNCED.  */
static _Atomic size_t announced, committed;
static _Atomic uintptr_t adder;

static long forbidden[FILTERS_MOST_FORBIDDEN];
static _Atomic size_t forbidden_count;

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    case OR:
        return a | b;
    case AND:
        return a & b;
    case SHIFT_LEFT:
        return a << (b & 31);
    case SHIFT_RIGHT:
        return a >> (b & 31);
    case NEGATE:
        return -a;
    default:
        return a ^ b;
    }
}

static bool compare(unsigned operation, uint32_t a, uint32_t b)
{
    return operation == IF_EQUAL      ? a == b
           : operation == IF_GREATER  ? a > b
           : operation == IF_NOT_LESS ? a >= b
                                      : (a & b) != 0;
}

/* Carry out an instruction that moves a word.  The kernel refuses a filter with any other, or with
   an operand out of range.  */
static void move(struct registers *registers, struct filter_instruction instruction,
                 const union input *input)
{
    uint32_t *scratch = &registers->scratch[instruction.operand % SCRATCH_WORDS];
    uint32_t *loaded = instruction.code & 1 ? &registers->x : &registers->a;
    if (instruction.code == LOAD_CONSTANT || instruction.code == LOAD_X_CONSTANT)
        *loaded = instruction.operand;
    else if (instruction.code == LOAD_INPUT)
        *loaded = input->words[instruction.operand % sizeof *input / sizeof *input->words];
    else if (instruction.code == LOAD_SCRATCH || instruction.code == LOAD_X_SCRATCH)
        *loaded = *scratch;
    else if (instruction.code == LOAD_LENGTH || instruction.code == LOAD_X_LENGTH)
        *loaded = sizeof *input;
    else if (instruction.code == STORE || instruction.code == STORE_X)
        *scratch = *loaded;
    else if (instruction.code == COPY_TO_X)
        registers->x = registers->a;
    else if (instruction.code == COPY_TO_A)
        registers->a = registers->x;
}

/* Jumps go only forward, so this ends.  */
static uint32_t action_of(size_t filter, const union input *input)
{
    struct registers registers = {0};
    for (uint64_t at = starts[filter]; at < starts[filter + 1]; at++) {
        struct filter_instruction instruction = instructions[at];
        unsigned operation = instruction.code & OPERATION_BITS;
        uint32_t operand = instruction.code & FROM_X ? registers.x : instruction.operand;
        if (instruction.code == RETURN_CONSTANT || instruction.code == RETURN_A)
            return (instruction.code == RETURN_A ? registers.a : operand) >> 16;
        if (instruction.code == JUMP)
            at += operand;
        else if ((instruction.code & CLASS_BITS) == CLASS_JUMP)
            at += compare(operation, registers.a, operand) ? instruction.if_true
                                                           : instruction.if_false;
        else if ((instruction.code & CLASS_BITS) != CLASS_ARITHMETIC)
            move(&registers, instruction, input);
        else if (operation == DIVIDE && !operand)
            break;
        else
            registers.a = calculate(operation, registers.a, operand);
    }
    return ACTION_KILL;
}

static bool first_allow(size_t count, const struct system_call *call)
{
    union input input = {.call = {(uint32_t)call->number, machine, (uintptr_t)filters_call, {0}}};
    for (size_t i = 0; i < sizeof call->arguments / sizeof *call->arguments; i++)
        input.call.arguments[i] = (unsigned long)call->arguments[i];
    if (count > MOST_FILTERS)
        return false;
    for (size_t filter = 0; filter < count; filter++) {
        uint32_t action = action_of(filter, &input);
        if (action != ACTION_ALLOW && action != ACTION_LOG)
            return false;
    }
    return true;
}

bool filters_allow(const struct system_call *call)
{
    for (size_t i = 0; i < forbidden_count; i++)
        if (forbidden[i] == call->number)
            return false;
    size_t count = announced;
    if (count != committed && adder == arch_thread_pointer())
        count = committed;
    return !count || first_allow(count, call);
}

/* Not inlined, so that it takes no stack in a process without filters.  */
__attribute__((noinline)) static long call_if_allowed(long number, long a, long b, long c, long d,
                                                      long e, long f)
{
    if (!filters_allow(&(struct system_call){number, {a, b, c, d, e, f}}))
        return -ENOSYS;
    return arch_syscall(number, a, b, c, d, e, f);
}

long filters_call(long number, long a, long b, long c, long d, long e, long f)
{
    return announced || forbidden_count ? call_if_allowed(number, a, b, c, d, e, f)
                                        : arch_syscall(number, a, b, c, d, e, f);
}

void filters_forbid(long number)
{
    forbidden[forbidden_count] = number;
    forbidden_count++;
}

bool filters_are_seen(void)
{
    return adder != 0;
}

struct filter_instruction *filters_begin(size_t length, unsigned elf_machine)
{
    /* An AUDIT_ARCH value; every port is little-endian.  */
    const uint32_t little_endian = UINT32_C(1) << 30, of_64_bits = UINT32_C(1) << 31;
    machine = elf_machine | little_endian | (sizeof(long) == 8 ? of_64_bits : 0);
    adder = arch_thread_pointer();
    if (committed > MOST_FILTERS)
        return NULL;
    size_t start = starts[committed];
    bool fits = length && length <= MOST_INSTRUCTIONS - start;
    starts[committed + 1] = fits ? start + length : start;
    return fits ? &instructions[start] : NULL;
}

static size_t size_of(size_t filter)
{
    return (starts[filter + 1] - starts[filter]) * sizeof *instructions;
}

bool filters_repeat(void)
{
    size_t added = committed;
    if (added > MOST_FILTERS)
        return true;
    for (size_t filter = 0; filter < added; filter++)
        if (size_of(filter) == size_of(added) &&
            !memcmp(&instructions[starts[filter]], &instructions[starts[added]], size_of(added)))
            return true;
    return false;
}

bool filters_will_allow(const struct system_call *call)
{
    return first_allow(committed + 1, call);
}

void filters_announce(void)
{
    announced = committed + 1;
}

void filters_commit(void)
{
    committed = announced;
}
