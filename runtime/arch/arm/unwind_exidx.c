/* The tables of ARM's exception handling ABI: .ARM.exidx, and .ARM.extab for longer entries.  */
#include "runtime/unwind/port.h"

enum {
    ENTRY_SIZE = 8,
    CANNOT_UNWIND = 1, /* which is also how the linker marks code that has no tables */
    FINISH = 0xb0
};

/* The bytes of an unwinding program, which fill each word from the top.  */
struct program {
    struct reader words;
    uint32_t word;
    unsigned bytes_left;
};

/* A virtual stack pointer, as an offset from register BASE, and where it found each register.  */
struct machine {
    unsigned base;
    uint32_t offset;
    uint32_t popped;
    uint32_t places[PORT_REGISTERS];
};

static uintptr_t relative_address(uintptr_t place, uint32_t word)
{
    return place + (uintptr_t)sign_extend(word, 31);
}

static uintptr_t find_entry(struct window *text, struct range table, uintptr_t site)
{
    uintptr_t found = 0;
    for (size_t low = 0, high = (table.high - table.low) / ENTRY_SIZE; low < high;) {
        size_t middle = low + (high - low) / 2;
        uintptr_t entry = table.low + middle * ENTRY_SIZE;
        uint32_t word;
        if (!window_read(text, entry, &word, sizeof word))
            return 0;
        if ((relative_address(entry, word) & ~(uintptr_t)1) <= site) {
            found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static uint32_t next_word(struct program *program)
{
    return (uint32_t)reader_unsigned(&program->words, sizeof program->word);
}

static bool open_program(struct window *text, uintptr_t entry, struct program *program)
{
    *program = (struct program){.words = {text, entry + 4, UINTPTR_MAX, false}, .bytes_left = 3};
    uint32_t word = next_word(program);
    if (word == CANNOT_UNWIND)
        return false;
    if (!(word >> 31)) {
        program->words.at = relative_address(entry + 4, word);
        word = next_word(program);
    }
    uint32_t more_words = 0;
    if (!(word >> 31)) {
        /* The personality routines of gcc and clang all lay out their data in this way.  */
        word = next_word(program);
        more_words = word >> 24;
    } else if (word >> 24 == 0x81 || word >> 24 == 0x82) {
        more_words = bit_field(word, 16, 8);
        program->bytes_left = 2;
    } else if (word >> 24 != 0x80) {
        return false;
    }
    program->word = word;
    program->words.end = program->words.at + more_words * sizeof word;
    return !program->words.failed;
}

static uint32_t next_byte(struct program *program)
{
    if (!program->bytes_left) {
        if (!reader_more(&program->words))
            return FINISH;
        program->word = next_word(program);
        program->bytes_left = sizeof program->word;
    }
    return bit_field(program->word, 8 * --program->bytes_left, 8);
}

static bool pop(struct machine *machine, uint32_t list)
{
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (list >> number & 1) {
            machine->places[number] = machine->offset;
            machine->offset += 4;
        }
    machine->popped |= list;
    return list && !(list >> PORT_SP & 1);
}

static bool skip_far(struct machine *machine, struct program *program)
{
    machine->offset += 0x204;
    for (unsigned shift = 2; shift < 30; shift += 7) {
        uint32_t byte = next_byte(program);
        machine->offset += byte % 128 << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

static bool execute(struct machine *machine, struct program *program, uint32_t op)
{
    if (op < 0x40)
        machine->offset += op * 4 + 4;
    else if (op < 0x80)
        machine->offset -= op % 64 * 4 + 4;
    else if (op < 0x90)
        return pop(machine, (op % 16 << 8 | next_byte(program)) << 4);
    else if (op < 0xa0 && !machine->popped)
        *machine = (struct machine){.base = op % 16};
    else if (op >> 4 == 0xa)
        return pop(machine, ((2U << op % 8) - 1) << 4 | bit_field(op, 3, 1) << PORT_RETURN);
    else if (op == 0xb1)
        return pop(machine, next_byte(program) % 16);
    else if (op == 0xb2)
        return skip_far(machine, program);
    /* The rest pop floating-point registers; the older forms have a word of padding.  */
    else if (op == 0xb3 || op == 0xc8 || op == 0xc9)
        machine->offset += next_byte(program) % 16 * 8 + (op == 0xb3 ? 12 : 8);
    else if (op >> 3 == 0xb8 >> 3 || op >> 3 == 0xd0 >> 3)
        machine->offset += op % 8 * 8 + (op < 0xd0 ? 12 : 8);
    else
        return false;
    return true;
}

bool port_table_rule(struct window *text, struct range table, uintptr_t site,
                     struct unwind_rule *rule)
{
    struct program program;
    struct machine machine = {.base = PORT_SP};
    uintptr_t entry = find_entry(text, table, site);
    if (!entry || !open_program(text, entry, &program))
        return false;
    for (uint32_t op; (op = next_byte(&program)) != FINISH;)
        if (!execute(&machine, &program, op))
            return false;
    rule_begin(rule, RULE_CALL, machine.base, (int32_t)machine.offset);
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (machine.popped >> number & 1)
            rule_add(rule, number, REGISTER_RULE_AT_OFFSET,
                     (int32_t)(machine.places[number] - machine.offset));
    if (machine.popped >> PORT_PC)
        rule->return_register = PORT_PC;
    return !program.words.failed && rule->kind == RULE_CALL;
}
