/* A frame's registers, and recipes that turn them into its caller's.  */
#ifndef RUNTIME_UNWIND_FRAME_H
#define RUNTIME_UNWIND_FRAME_H

#include "runtime/objects/peek.h"
#include "unwind_port.h"

/* Registers go by their DWARF numbers.  */
struct frame {
    uintptr_t pc;     /* with its mode bits */
    bool interrupted; /* PC is the next instruction to run, not a return address */
    uint32_t known;   /* a bit for each register */
    uint32_t spilled; /* for these, `registers` has the address of the value, read only if needed */
    uintptr_t registers[PORT_REGISTERS];
};

/* An address within the instruction that the frame is at.  */
static inline uintptr_t frame_site(const struct frame *frame)
{
    return (frame->pc & ~(uintptr_t)PORT_MODE_BITS) - !frame->interrupted;
}

static inline bool frame_knows(const struct frame *frame, uintptr_t number)
{
    return number < PORT_REGISTERS && (frame->known >> number & 1);
}

/* Whether the frame must have put its return address on the stack.  One that is in a profiling hook
   may still have it in a register.  */
static inline bool frame_has_called(const struct frame *frame)
{
    return !frame->interrupted && !frame_knows(frame, PORT_RETURN);
}

static inline void frame_set(struct frame *frame, unsigned number, uintptr_t value)
{
    frame->registers[number] = value;
    frame->known |= UINT32_C(1) << number;
    frame->spilled &= ~(UINT32_C(1) << number);
}

/* The memory that one walk reads.  */
struct memory {
    struct window stack;
    struct window text; /* code and unwind tables */
};

bool frame_get(const struct frame *frame, struct memory *memory, uintptr_t number,
               uintptr_t *value);

/* How to get one of the caller's registers.  The CFA is the stack pointer before the call.  */
enum rule_kind {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_AT_OFFSET, /* from the CFA */
    RULE_IS_OFFSET,
    RULE_REGISTER,
    RULE_AT_EXPRESSION, /* which lies at this offset from the recipe's `expressions` */
    RULE_IS_EXPRESSION
};

enum {
    RULE_OPERAND_BITS = 24
};

struct rule {
    unsigned number : 5;
    unsigned kind : 3;
    signed operand : RULE_OPERAND_BITS;
};

enum recipe_kind {
    RECIPE_CALL,
    RECIPE_SIGNAL,  /* the same, but the caller was interrupted */
    RECIPE_TRACED,  /* a call, of whose registers only the frame pointers are known */
    RECIPE_CONTEXT, /* the CFA is the address of a ucontext_t, which holds the caller */
    /* The rest lead nowhere.  */
    RECIPE_NONE,
    RECIPE_OUTERMOST, /* there is no caller */
    RECIPE_PLANTED,   /* the same, at a return address that no call has left */
    RECIPE_NO_CALL    /* this is not a return address */
};

enum {
    CFA_BY_EXPRESSION = 0xff
};

struct recipe {
    uintptr_t expressions;
    int32_t cfa_offset;   /* from the register, or of the expression */
    uint8_t cfa_register; /* or CFA_BY_EXPRESSION */
    uint8_t return_register;
    uint8_t kind;
    uint8_t rule_count;
    struct rule rules[PORT_REGISTERS]; /* registers without one keep their value */
};

/* A recipe with no rules, whose CFA is register NUMBER plus OFFSET.  */
void recipe_begin(struct recipe *recipe, enum recipe_kind kind, unsigned number, intptr_t offset);

/* Add the one rule for register NUMBER.  An operand out of range makes the recipe RECIPE_NONE.  */
void recipe_add(struct recipe *recipe, unsigned number, enum rule_kind kind, intptr_t operand);

/* The recipe at a function's first instruction, and that of one with a frame pointer.  */
void recipe_at_entry(struct recipe *recipe);
void recipe_by_frame_pointer(struct recipe *recipe);

/* Where a traced RECIPE finds the return address, from its CFA's register; or -1.  */
intptr_t recipe_return_slot(const struct recipe *recipe);

/* Turn FRAME into its caller.  On failure it stays as it was.  */
bool frame_step(struct frame *frame, struct memory *memory, const struct recipe *recipe);

/* Load FRAME from the ucontext_t at CONTEXT.  */
bool frame_from_context(struct frame *frame, struct window *window, uintptr_t context);

/* Run the DWARF expression, led by its length, at ADDRESS, with *CFA on its stack unless NULL.  */
bool expression_evaluate(const struct frame *frame, struct memory *memory, uintptr_t address,
                         const uintptr_t *cfa, uintptr_t *result);

#endif
