#include "runtime/unwind/unwind.h"

#include "runtime/unwind/cache.h"
#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/port.h"

void unwind_init(void)
{
}

static void find_recipe(struct memory *memory, const struct object *object,
                        const struct frame *frame, struct recipe *recipe)
{
    struct cache_key key = {frame->pc, object->serial * 2 + frame->interrupted};
    if (cache_get(key, recipe))
        return;
    struct fde fde;
    if (!port_signal_return(&memory->text, frame->pc, recipe) &&
        !(eh_frame_find(&memory->text, object, frame_site(frame), &fde) &&
          cfi_recipe(&memory->text, &fde, frame_site(frame), recipe)))
        port_frame_pointer_recipe(recipe);
    cache_put(key, recipe);
}

static void walk(struct stack *stack, struct frame *frame, struct memory *memory)
{
    const struct object *checked = NULL;
    stack->depth = 0;
    stack->whole = false;
    while (stack->depth < UNWIND_MAX_DEPTH) {
        const struct object *object = objects_find_code(frame_site(frame), &checked);
        if (!object && stack->depth)
            return;
        stack->pcs[stack->depth++] = frame_site(frame);
        struct recipe recipe;
        if (object)
            find_recipe(memory, object, frame, &recipe);
        else
            port_frame_pointer_recipe(&recipe);
        stack->whole = recipe.kind == RECIPE_OUTERMOST;
        uintptr_t sp = frame->registers[PORT_SP];
        if (stack->whole || !frame_step(frame, memory, &recipe) ||
            (!frame->interrupted && frame->registers[PORT_SP] < sp))
            return;
    }
}

void unwind_interrupted(struct stack *stack, const ucontext_t *context)
{
    uint8_t stack_bytes[PEEK_GRANULE];
    uint8_t text_bytes[1024];
    struct memory memory = {WINDOW_OVER(stack_bytes), WINDOW_OVER(text_bytes)};
    struct frame frame = {.interrupted = true};
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        frame_set(&frame, number,
                  *(const uintptr_t *)((uintptr_t)context + port_context_offset(number)));
    frame.pc = frame.registers[PORT_PC];
    walk(stack, &frame, &memory);
}

void unwind_blocked(struct stack *stack, uintptr_t sp, uintptr_t pc)
{
    uint8_t stack_bytes[PEEK_GRANULE];
    uint8_t text_bytes[1024];
    struct memory memory = {WINDOW_OVER(stack_bytes), WINDOW_OVER(text_bytes)};
    struct frame frame = {.pc = pc, .interrupted = true};
    frame_set(&frame, PORT_SP, sp);
    walk(stack, &frame, &memory);
}
