/* A machine instruction, reduced to what moves the stack pointer, saves or restores a register, or
   changes the flow of control.  A decoder may leave out any other write to a register: what a
   function must preserve, it restores by an instruction that is described.  */
#ifndef RUNTIME_UNWIND_INFER_INSTRUCTION_H
#define RUNTIME_UNWIND_INFER_INSTRUCTION_H

#include "gmonfmt/base/number.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Besides the port's registers, by their DWARF numbers.  */
enum {
    REGISTER_ZERO = 0xfe,
    REGISTER_UNKNOWN = 0xff
};

enum effect_kind {
    EFFECT_SET,      /* subject = base + operand */
    EFFECT_ADD,      /* subject = base + the register that operand names */
    EFFECT_SUBTRACT, /* subject = base - that register */
    EFFECT_LOAD,     /* subject = the word at base + operand */
    EFFECT_STORE     /* the word at base + operand = subject */
};

struct effect {
    uint8_t kind;
    uint8_t subject;
    uint8_t base;
    int32_t operand;
};

enum flow {
    FLOW_NEXT,
    FLOW_JUMP,      /* to `target` */
    FLOW_CALL,      /* to `target`, or 0 if that is computed */
    FLOW_RETURN,    /* to the address in `via` */
    FLOW_TAIL_CALL, /* to a computed address that is surely another function's */
    FLOW_INDIRECT,  /* a switch or a tail call, through `via` */
    FLOW_SYSTEM_CALL,
    FLOW_STOP /* a trap, or not an instruction */
};

enum {
    MAX_EFFECTS = 17 /* ARM moves sixteen registers and the base */
};

struct instruction {
    size_t size;
    enum flow flow;
    bool conditional; /* may do nothing at all */
    bool transparent; /* a call that keeps the register with the return address */
    bool passive;     /* known only to copy, compare or pause, so repeating it achieves nothing */
    uint8_t via;
    uintptr_t target;
    size_t effect_count;
    struct effect effects[MAX_EFFECTS]; /* in order, and before the flow changes */
};

static inline void instruction_add(struct instruction *instruction, enum effect_kind kind,
                                   unsigned subject, unsigned base, intptr_t operand)
{
    instruction->effects[instruction->effect_count++] =
        (struct effect){(uint8_t)kind, (uint8_t)subject, (uint8_t)base, (int32_t)operand};
}

static inline void instruction_clobber(struct instruction *instruction, unsigned subject)
{
    instruction_add(instruction, EFFECT_SET, subject, REGISTER_UNKNOWN, 0);
}

static inline void instruction_go(struct instruction *instruction, enum flow flow, uintptr_t target)
{
    instruction->flow = flow;
    instruction->target = target;
}

static inline void instruction_branch(struct instruction *instruction, uintptr_t target)
{
    instruction_go(instruction, FLOW_JUMP, target);
    instruction->conditional = true;
}

static inline void instruction_go_via(struct instruction *instruction, enum flow flow, unsigned via)
{
    instruction->flow = flow;
    instruction->via = (uint8_t)via;
}

#endif
