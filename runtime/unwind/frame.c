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

void recipe_begin(struct recipe *recipe, enum recipe_kind kind, unsigned number, intptr_t offset)
{
    recipe->expressions = 0;
    recipe->cfa_offset = (int32_t)offset;
    recipe->cfa_register = (uint8_t)number;
    recipe->return_register = PORT_RETURN;
    recipe->kind = (uint8_t)(recipe->cfa_offset == offset ? kind : RECIPE_NONE);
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

void recipe_at_entry(struct recipe *recipe)
{
    recipe_begin(recipe, RECIPE_CALL, PORT_SP, PORT_CALL_PUSHES);
    if (PORT_CALL_PUSHES)
        recipe_add(recipe, PORT_RETURN, RULE_AT_OFFSET, -PORT_CALL_PUSHES);
}

void recipe_by_frame_pointer(struct recipe *recipe)
{
    intptr_t word = sizeof(uintptr_t);
    recipe_begin(recipe, RECIPE_TRACED, PORT_FP, PORT_FRAME_RECORD + 2 * word);
    recipe_add(recipe, PORT_FP, RULE_AT_OFFSET, -2 * word);
    recipe_add(recipe, PORT_RETURN, RULE_AT_OFFSET, -word);
}

intptr_t recipe_return_slot(const struct recipe *recipe)
{
    for (size_t i = 0; i < recipe->rule_count; i++)
        if (recipe->rules[i].number == PORT_RETURN && recipe->rules[i].kind == RULE_AT_OFFSET)
            return (intptr_t)((int64_t)recipe->cfa_offset + recipe->rules[i].operand);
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
    if (recipe->kind >= RECIPE_NONE || !find_cfa(frame, memory, recipe, &cfa))
        return false;
    if (recipe->kind == RECIPE_CONTEXT)
        return frame_from_context(frame, &memory->stack, cfa);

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
    caller.pc = port_strip_signature(caller.pc);
    caller.interrupted = recipe->kind == RECIPE_SIGNAL;
    /* The call overwrote the caller's own return address, if that was in this register.  */
    if (!caller.interrupted && recipe->return_register != PORT_SP)
        caller.known &= ~(UINT32_C(1) << recipe->return_register);
    if (recipe->kind == RECIPE_TRACED)
        caller.known &= PORT_FRAME_POINTERS | UINT32_C(1) << PORT_SP;
    *frame = caller;
    return true;
}
