/* Runs the programs of DWARF call frame information.  */
#include "runtime/unwind/eh_frame.h"

enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_DEF_CFA_SF,
    CFA_DEF_CFA_OFFSET_SF,
    CFA_VAL_OFFSET,
    CFA_VAL_OFFSET_SF,
    CFA_VAL_EXPRESSION,
    CFA_NEGATE_RA_STATE = 0x2d, /* return addresses are stripped whether signed or not */
    CFA_GNU_ARGS_SIZE,
    CFA_GNU_NEGATIVE_OFFSET_EXTENDED,
    /* These three have an operand in their low bits.  */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND = 0x3f
};

enum {
    MAX_REMEMBERED = 4
};

struct row {
    uintptr_t cfa_register;
    uintptr_t cfa_offset;
    uintptr_t cfa_expression; /* its address, or 0 */
    uint8_t kinds[PORT_REGISTERS];
    int32_t operands[PORT_REGISTERS];
};

struct interpreter {
    const struct fde *fde;
    struct reader program;
    uintptr_t location;
    struct row row;
    struct row initial;
    size_t remembered_count;
    struct row remembered[MAX_REMEMBERED];
};

/* Registers beyond the port's, such as the vector ones, play no part in finding callers.  */
static void set_rule(struct interpreter *in, uintptr_t number, enum register_rule_kind kind,
                     uintptr_t operand)
{
    if (number < PORT_REGISTERS) {
        in->row.kinds[number] = (uint8_t)kind;
        in->row.operands[number] = (int32_t)operand;
    }
}

static void restore_rule(struct interpreter *in, uintptr_t number)
{
    if (number < PORT_REGISTERS)
        set_rule(in, number, in->initial.kinds[number], (uintptr_t)in->initial.operands[number]);
}

static uintptr_t unsigned_offset(struct interpreter *in)
{
    return reader_uleb(&in->program) * in->fde->data_factor;
}

static uintptr_t signed_offset(struct interpreter *in)
{
    return (uintptr_t)reader_sleb(&in->program) * in->fde->data_factor;
}

static uintptr_t skip_expression(struct interpreter *in)
{
    uintptr_t address = in->program.at;
    reader_skip(&in->program, reader_uleb(&in->program));
    return address;
}

/* The instructions whose first operand is a register.  */
static void execute_on_register(struct interpreter *in, uintptr_t op, uintptr_t number)
{
    switch (op) {
    case CFA_OFFSET_EXTENDED:
    case CFA_VAL_OFFSET:
        set_rule(in, number,
                 op == CFA_VAL_OFFSET ? REGISTER_RULE_IS_OFFSET : REGISTER_RULE_AT_OFFSET,
                 unsigned_offset(in));
        break;
    case CFA_OFFSET_EXTENDED_SF:
    case CFA_VAL_OFFSET_SF:
        set_rule(in, number,
                 op == CFA_VAL_OFFSET_SF ? REGISTER_RULE_IS_OFFSET : REGISTER_RULE_AT_OFFSET,
                 signed_offset(in));
        break;
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        set_rule(in, number, REGISTER_RULE_AT_OFFSET, -unsigned_offset(in));
        break;
    case CFA_EXPRESSION:
    case CFA_VAL_EXPRESSION:
        set_rule(in, number,
                 op == CFA_EXPRESSION ? REGISTER_RULE_AT_EXPRESSION : REGISTER_RULE_IS_EXPRESSION,
                 skip_expression(in) - in->fde->program.low);
        break;
    case CFA_RESTORE_EXTENDED:
        restore_rule(in, number);
        break;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_rule(in, number, op == CFA_UNDEFINED ? REGISTER_RULE_UNDEFINED : REGISTER_RULE_SAME, 0);
        break;
    case CFA_REGISTER:
        set_rule(in, number, REGISTER_RULE_REGISTER, reader_uleb(&in->program));
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
        in->row.cfa_offset = op == CFA_DEF_CFA ? reader_uleb(&in->program) : signed_offset(in);
        __attribute__((fallthrough));
    case CFA_DEF_CFA_REGISTER:
        in->row.cfa_register = number;
        in->row.cfa_expression = 0;
        break;
    default:
        in->program.failed = true;
    }
}

static void execute(struct interpreter *in, uintptr_t op)
{
    struct reader *program = &in->program;
    switch (op > CFA_OPERAND ? op & ~(uintptr_t)CFA_OPERAND : op) {
    case CFA_ADVANCE_LOC:
        in->location += (op & CFA_OPERAND) * in->fde->code_factor;
        break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        in->location +=
            reader_unsigned(program, (size_t)1 << (op - CFA_ADVANCE_LOC1)) * in->fde->code_factor;
        break;
    case CFA_SET_LOC:
        in->location = eh_frame_read_pointer(program, in->fde->pointer_encoding);
        break;
    case CFA_OFFSET:
        set_rule(in, op & CFA_OPERAND, REGISTER_RULE_AT_OFFSET, unsigned_offset(in));
        break;
    case CFA_RESTORE:
        restore_rule(in, op & CFA_OPERAND);
        break;
    case CFA_REMEMBER_STATE:
        if (in->remembered_count == MAX_REMEMBERED)
            program->failed = true;
        else
            in->remembered[in->remembered_count++] = in->row;
        break;
    case CFA_RESTORE_STATE:
        if (in->remembered_count == 0)
            program->failed = true;
        else
            in->row = in->remembered[--in->remembered_count];
        break;
    case CFA_DEF_CFA_OFFSET:
        in->row.cfa_offset = reader_uleb(program);
        break;
    case CFA_DEF_CFA_OFFSET_SF:
        in->row.cfa_offset = signed_offset(in);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        in->row.cfa_expression = skip_expression(in);
        break;
    case CFA_GNU_ARGS_SIZE:
        reader_uleb(program);
        break;
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE:
        break;
    default:
        execute_on_register(in, op, reader_uleb(program));
    }
}

static bool run(struct interpreter *in, struct window *window, struct range program, uintptr_t pc)
{
    in->program = (struct reader){window, program.low, program.high, false};
    while (reader_more(&in->program) && in->location <= pc)
        execute(in, reader_unsigned(&in->program, 1));
    return !in->program.failed;
}

static bool make_rule(const struct row *row, const struct fde *fde, struct unwind_rule *rule)
{
    if (fde->return_register >= PORT_REGISTERS)
        return false;
    if (row->cfa_expression)
        rule_begin(rule, RULE_CALL, CFA_BY_EXPRESSION,
                   (intptr_t)(row->cfa_expression - fde->program.low));
    else if (row->cfa_register < PORT_REGISTERS)
        rule_begin(rule, RULE_CALL, (unsigned)row->cfa_register, (intptr_t)row->cfa_offset);
    else
        return false;
    rule->expressions = fde->program.low;
    rule->return_register = (uint8_t)fde->return_register;
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (row->kinds[number] != REGISTER_RULE_SAME)
            rule_add(rule, number, row->kinds[number], row->operands[number]);
    if (rule->kind == RULE_NONE)
        return false;
    if (row->kinds[fde->return_register] == REGISTER_RULE_UNDEFINED)
        rule->kind = RULE_OUTERMOST;
    else if (fde->signal_frame)
        rule->kind = RULE_SIGNAL;
    return true;
}

bool cfi_rule(struct window *window, const struct fde *fde, uintptr_t pc, struct unwind_rule *rule)
{
    struct interpreter in;
    in.fde = fde;
    in.location = fde->code.low;
    in.remembered_count = 0;
    in.row = in.initial = (struct row){.cfa_register = PORT_REGISTERS};
    if (!run(&in, window, fde->common_program, pc))
        return false;
    in.initial = in.row;
    return run(&in, window, fde->program, pc) && make_rule(&in.row, fde, rule);
}
