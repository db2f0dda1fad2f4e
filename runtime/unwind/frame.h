/* A frame's registers, and the unwind rules that turn them into its caller's.  An unwind rule says
   how to find the CFA, and holds a register rule for each register that the function has
   changed.  */
#ifndef RUNTIME_UNWIND_FRAME_H
#define RUNTIME_UNWIND_FRAME_H

#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"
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
    struct window text;  /* code and unwind tables */
    struct range direct; /* the part of the stack that this step may read as it is */
};

static inline bool memory_stack_word(struct memory *memory, uintptr_t address, uintptr_t *word)
{
    if (range_holds(memory->direct, address) && address % sizeof *word == 0) {
        *word = *(const uintptr_t *)address;
        return true;
    }
    /* A copy, so that the caller's own variable can stay in a register.  */
    uintptr_t copy;
    if (!window_word(&memory->stack, address, &copy))
        return false;
    *word = copy;
    return true;
}

bool frame_get(const struct frame *frame, struct memory *memory, uintptr_t number,
               uintptr_t *value);

/* How to get one of the caller's registers.  The CFA is the stack pointer before the call.  */
enum register_rule_kind {
    REGISTER_RULE_SAME,
    REGISTER_RULE_UNDEFINED,
    REGISTER_RULE_AT_OFFSET, /* from the CFA */
    REGISTER_RULE_IS_OFFSET,
    REGISTER_RULE_REGISTER,
    REGISTER_RULE_AT_EXPRESSION, /* the operand is its offset from `expressions` */
    REGISTER_RULE_IS_EXPRESSION
};

enum {
    REGISTER_RULE_OPERAND_BITS = 24
};

struct register_rule {
    unsigned number : 5;
    unsigned kind : 3;
    signed operand : REGISTER_RULE_OPERAND_BITS;
};

enum unwind_rule_kind {
    RULE_CALL,
    RULE_SIGNAL,  /* the same, but the caller was interrupted */
    RULE_TRACED,  /* a call, inferred from code: only frame pointers are restored */
    RULE_CONTEXT, /* the CFA is the address of a ucontext_t, which holds the caller */
    /* The remaining kinds give no caller.  */
    RULE_NONE,
    RULE_OUTERMOST, /* there is no caller */
    RULE_PLANTED,   /* no caller: makecontext wrote this return address */
    RULE_NO_CALL    /* this is not a return address */
};

enum {
    CFA_BY_EXPRESSION = 0xff
};

struct unwind_rule {
    uintptr_t expressions;
    int32_t cfa_offset;   /* from the register, or of the expression */
    uint8_t cfa_register; /* or CFA_BY_EXPRESSION */
    uint8_t return_register;
    uint8_t kind;
    uint8_t register_count;
    struct register_rule registers[PORT_REGISTERS]; /* a register not listed keeps its value */
};

/* Start RULE, with no register rules yet.  Its CFA is register NUMBER plus OFFSET.  */
void rule_begin(struct unwind_rule *rule, enum unwind_rule_kind kind, unsigned number,
                intptr_t offset);

/* Say how to get the caller's register NUMBER; call this at most once for each register.  If
   OPERAND is out of range, RULE becomes RULE_NONE.  */
void rule_add(struct unwind_rule *rule, unsigned number, enum register_rule_kind kind,
              intptr_t operand);

/* The rule at a function's first instruction, and that of one with a frame pointer.  */
void rule_at_entry(struct unwind_rule *rule);
void rule_by_frame_pointer(struct unwind_rule *rule);

/* The offset from the CFA's register at which a traced RULE finds the return address, or -1.  */
intptr_t rule_return_slot(const struct unwind_rule *rule);

/* Turn FRAME into its caller.  On failure it stays as it was.  */
bool frame_step(struct frame *frame, struct memory *memory, const struct unwind_rule *rule);

/* Load FRAME from the ucontext_t at CONTEXT.  */
bool frame_from_context(struct frame *frame, struct window *window, uintptr_t context);

/* Run the DWARF expression, led by its length, at ADDRESS, with *CFA on its stack unless NULL.  */
bool expression_evaluate(const struct frame *frame, struct memory *memory, uintptr_t address,
                         const uintptr_t *cfa, uintptr_t *result);

#endif
