#include "runtime/unwind/frame.h"

#include "runtime/unwind/port.h"

bool frame_get(const struct frame *frame, struct memory *memory, uintptr_t number, uintptr_t *value)
{
    if (!frame_knows(frame, number))
        return false;
    if (frame->spilled >> number & 1)
        return window_word(&memory->stack, frame->registers[number], value);
    *value = frame->registers[number];
    return true;
}

void recipe_begin(struct recipe *recipe, unsigned number, intptr_t offset)
{
    recipe->expressions = 0;
    recipe->cfa_offset = (int32_t)offset;
    recipe->cfa_register = (uint8_t)number;
    recipe->return_register = PORT_RETURN;
    recipe->kind = recipe->cfa_offset == offset ? RECIPE_CALL : RECIPE_NONE;
    recipe->rule_count = 0;
}

void recipe_add(struct recipe *recipe, unsigned number, enum rule_kind kind, intptr_t operand)
{
    if (sign_extend((uintptr_t)operand, RULE_OPERAND_BITS) != operand) {
        recipe->kind = RECIPE_NONE;
        return;
    }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* there is no cast to a bit-field */
    recipe->rules[recipe->rule_count++] = (struct rule){number, kind, (int)operand};
#pragma GCC diagnostic pop
}

bool frame_from_context(struct frame *frame, struct memory *memory, uintptr_t context)
{
    uintptr_t pc;
    uintptr_t sp;
    if (!window_word(&memory->stack, context + port_context_offset(PORT_SP), &sp) ||
        !window_word(&memory->stack, context + port_context_offset(PORT_PC), &pc))
        return false;
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        frame->registers[number] = context + port_context_offset(number);
    frame->known = frame->spilled = UINT32_MAX;
    frame_set(frame, PORT_SP, sp);
    frame->pc = port_resume_address(pc, &memory->stack, context);
    frame->interrupted = true;
    return true;
}

static bool find_cfa(const struct frame *frame, struct memory *memory, const struct recipe *recipe,
                     uintptr_t *cfa)
{
    uintptr_t offset = (uintptr_t)(intptr_t)recipe->cfa_offset;
    if (recipe->cfa_register == CFA_BY_EXPRESSION)
        return expression_evaluate(frame, memory, recipe->expressions + offset, NULL, cfa);
    if (!frame_get(frame, memory, recipe->cfa_register, cfa))
        return false;
    *cfa += offset;
    return true;
}

bool frame_step(struct frame *frame, struct memory *memory, const struct recipe *recipe)
{
    uintptr_t cfa;
    if (recipe->kind == RECIPE_NONE || !find_cfa(frame, memory, recipe, &cfa))
        return false;
    if (recipe->kind == RECIPE_CONTEXT)
        return frame_from_context(frame, memory, cfa);

    struct frame caller = *frame;
    frame_set(&caller, PORT_SP, cfa);
    for (const struct rule *rule = recipe->rules; rule < recipe->rules + recipe->rule_count;
         rule++) {
        uintptr_t operand = (uintptr_t)(intptr_t)rule->operand;
        uintptr_t value = cfa + operand;
        bool known = rule->kind != RULE_UNDEFINED;
        if (rule->kind == RULE_REGISTER)
            known = frame_get(frame, memory, operand, &value);
        else if (rule->kind == RULE_AT_EXPRESSION || rule->kind == RULE_IS_EXPRESSION)
            known = expression_evaluate(frame, memory, recipe->expressions + operand, &cfa, &value);
        frame_set(&caller, rule->number, value);
        if (!known)
            caller.known &= ~(UINT32_C(1) << rule->number);
        if (rule->kind == RULE_AT_OFFSET || rule->kind == RULE_AT_EXPRESSION)
            caller.spilled |= UINT32_C(1) << rule->number;
    }

    uintptr_t sp;
    if (!frame_get(&caller, memory, PORT_SP, &sp) ||
        !frame_get(&caller, memory, recipe->return_register, &caller.pc))
        return false;
    frame_set(&caller, PORT_SP, sp);
    caller.pc = port_code_address(caller.pc);
    caller.interrupted = recipe->kind == RECIPE_SIGNAL;
    /* The call overwrote the caller's own return address, if that was in this register.  */
    if (!caller.interrupted && recipe->return_register != PORT_SP)
        caller.known &= ~(UINT32_C(1) << recipe->return_register);
    *frame = caller;
    return true;
}
