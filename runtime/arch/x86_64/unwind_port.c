#include "runtime/unwind/port.h"

#include <string.h>
#include <ucontext.h>

size_t port_context_offset(unsigned number)
{
    static const uint8_t slots[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return offsetof(ucontext_t, uc_mcontext.gregs) + slots[number] * sizeof(greg_t);
}

bool port_signal_return(struct window *text, uintptr_t pc, struct recipe *recipe)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const uint8_t code[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    uint8_t found[sizeof code];
    if (!window_read(text, pc, found, sizeof found) || memcmp(found, code, sizeof code) != 0)
        return false;
    recipe_begin(recipe, PORT_SP, 0);
    recipe->kind = RECIPE_CONTEXT;
    return true;
}

void port_entry_recipe(struct recipe *recipe)
{
    recipe_begin(recipe, PORT_SP, 8);
    recipe_add(recipe, PORT_RETURN, RULE_AT_OFFSET, -8);
}

void port_frame_pointer_recipe(struct recipe *recipe)
{
    recipe_begin(recipe, PORT_FP, 16);
    recipe_add(recipe, PORT_RETURN, RULE_AT_OFFSET, -8);
    recipe_add(recipe, PORT_FP, RULE_AT_OFFSET, -16);
}
