#include "runtime/unwind/frame.h"

#include "runtime/unwind/port.h"

bool frame_get(const struct frame *frame, struct memory *memory, uintptr_t number, uintptr_t *value)
{
    if (!frame_knows(frame, number))
        return false;
    if (frame->spilled >> number & 1)
        return memory_stack_word(memory, frame->registers[number], value);
    *value = frame->registers[number];
    return true;
}

void rule_begin(struct unwind_rule *rule, enum unwind_rule_kind kind, unsigned number,
                intptr_t offset)
{
    rule->expressions = 0;
    rule->cfa_offset = (int32_t)offset;
    rule->cfa_register = (uint8_t)number;
    rule->return_register = PORT_RETURN;
    rule->kind = (uint8_t)(rule->cfa_offset == offset ? kind : RULE_NONE);
    rule->register_count = 0;
}

void rule_add(struct unwind_rule *rule, unsigned number, enum register_rule_kind kind,
              intptr_t operand)
{
    if (sign_extend((uintptr_t)operand, REGISTER_RULE_OPERAND_BITS) != operand) {
        rule->kind = RULE_NONE;
        return;
    }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* there is no cast to a bit-field */
    rule->registers[rule->register_count++] = (struct register_rule){number, kind, (int)operand};
#pragma GCC diagnostic pop
}

void rule_at_entry(struct unwind_rule *rule)
{
    rule_begin(rule, RULE_CALL, PORT_SP, PORT_CALL_PUSHES);
    if (PORT_CALL_PUSHES)
        rule_add(rule, PORT_RETURN, REGISTER_RULE_AT_OFFSET, -PORT_CALL_PUSHES);
}

void rule_by_frame_pointer(struct unwind_rule *rule)
{
    intptr_t word = sizeof(uintptr_t);
    rule_begin(rule, RULE_TRACED, PORT_FP, PORT_FRAME_RECORD + 2 * word);
    rule_add(rule, PORT_FP, REGISTER_RULE_AT_OFFSET, -2 * word);
    rule_add(rule, PORT_RETURN, REGISTER_RULE_AT_OFFSET, -word);
}

intptr_t rule_return_slot(const struct unwind_rule *rule)
{
    for (size_t i = 0; i < rule->register_count; i++)
        if (rule->registers[i].number == PORT_RETURN &&
            rule->registers[i].kind == REGISTER_RULE_AT_OFFSET)
            return (intptr_t)((int64_t)rule->cfa_offset + rule->registers[i].operand);
    return -1;
}

bool frame_from_context(struct frame *frame, struct window *window, uintptr_t context)
{
    struct frame loaded = {.interrupted = true};
    for (unsigned number = 0; number < PORT_REGISTERS; number++) {
        uintptr_t value;
        if (!window_word(window, context + port_context_offset(number), &value))
            return false;
        frame_set(&loaded, number, value);
    }
    if (!port_context_pc(window, context, &loaded.pc))
        return false;
    *frame = loaded;
    return true;
}

static bool find_cfa(const struct frame *frame, struct memory *memory,
                     const struct unwind_rule *rule, uintptr_t *cfa)
{
    uintptr_t offset = (uintptr_t)(intptr_t)rule->cfa_offset;
    if (rule->cfa_register == CFA_BY_EXPRESSION)
        return expression_evaluate(frame, memory, rule->expressions + offset, NULL, cfa);
    if (!frame_get(frame, memory, rule->cfa_register, cfa))
        return false;
    *cfa += offset;
    return true;
}

bool frame_step(struct frame *frame, struct memory *memory, const struct unwind_rule *rule)
{
    uintptr_t cfa;
    if (rule->kind >= RULE_NONE || !find_cfa(frame, memory, rule, &cfa))
        return false;
    if (rule->kind == RULE_CONTEXT)
        return frame_from_context(frame, &memory->stack, cfa);

    struct frame caller = *frame;
    frame_set(&caller, PORT_SP, cfa);
    for (const struct register_rule *saved = rule->registers;
         saved < rule->registers + rule->register_count; saved++) {
        uintptr_t operand = (uintptr_t)(intptr_t)saved->operand;
        uintptr_t value = cfa + operand;
        bool known = saved->kind != REGISTER_RULE_UNDEFINED;
        if (saved->kind == REGISTER_RULE_REGISTER)
            known = frame_get(frame, memory, operand, &value);
        else if (saved->kind == REGISTER_RULE_AT_EXPRESSION ||
                 saved->kind == REGISTER_RULE_IS_EXPRESSION)
            known = expression_evaluate(frame, memory, rule->expressions + operand, &cfa, &value);
        frame_set(&caller, saved->number, value);
        if (!known)
            caller.known &= ~(UINT32_C(1) << saved->number);
        if (saved->kind == REGISTER_RULE_AT_OFFSET || saved->kind == REGISTER_RULE_AT_EXPRESSION)
            caller.spilled |= UINT32_C(1) << saved->number;
    }

    uintptr_t sp;
    if (!frame_get(&caller, memory, PORT_SP, &sp) ||
        !frame_get(&caller, memory, rule->return_register, &caller.pc))
        return false;
    frame_set(&caller, PORT_SP, sp);
    caller.pc = port_strip_signature(caller.pc);
    caller.interrupted = rule->kind == RULE_SIGNAL;
    /* The call overwrote the caller's own return address, if that was in this register.  */
    if (!caller.interrupted && rule->return_register != PORT_SP)
        caller.known &= ~(UINT32_C(1) << rule->return_register);
    if (rule->kind == RULE_TRACED)
        caller.known &= PORT_FRAME_POINTERS | UINT32_C(1) << PORT_SP;
    *frame = caller;
    return true;
}
