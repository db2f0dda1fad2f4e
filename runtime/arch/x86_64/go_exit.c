#include "runtime/arch/go_exit.h"

#include <string.h>

uintptr_t arch_find_go_exit(uintptr_t low, uintptr_t high)
{
    static const uint8_t code[GO_EXIT_SIZE] = {
        0x8b, 0x7c, 0x24, 0x08,       /* mov 8(%rsp), %edi */
        0xb8, 0xe7, 0x00, 0x00, 0x00, /* mov $SYS_exit_group, %eax */
        0x0f, 0x05,                   /* syscall */
        0xc3,                         /* ret */
        0xcc, 0xcc, 0xcc, 0xcc,       /* padding */
    };
    for (uintptr_t at = low + -low % sizeof code; at + sizeof code <= high; at += sizeof code)
        if (*(const uint8_t *)at == code[0] && memcmp((const void *)at, code, sizeof code) == 0)
            return at;
    return 0;
}

void arch_divert_go_exit(uintptr_t address, void (*replacement)(int status))
{
    /* The first instruction stays.  Then: movabs $replacement, %rax; jmp *%rax.  */
    uint8_t jump[] = {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0};
    memcpy(jump + 2, &replacement, sizeof replacement);
    memcpy((void *)(address + GO_EXIT_SIZE - sizeof jump), jump, sizeof jump);
}
