/* Go's function runtime.exit, which makes the exit_group system call itself.  A port need not know
   it; process/go_program.c then has functions that do nothing.  */
#ifndef RUNTIME_ARCH_GO_EXIT_H
#define RUNTIME_ARCH_GO_EXIT_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

enum {
    GO_EXIT_SIZE = 16 /* also its least alignment */
};

/* Its address in the code from LOW to HIGH, or 0.  */
uintptr_t arch_find_go_exit(uintptr_t low, uintptr_t high);

/* Make the one at ADDRESS, which is writable, pass its status on to REPLACEMENT.  That runs on a
   goroutine's stack, which may be misaligned and have only 800 bytes left.  */
void arch_divert_go_exit(uintptr_t address, void (*replacement)(int status));

#pragma GCC visibility pop

#endif
