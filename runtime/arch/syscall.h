/* What each port's syscall.S shares.

   A child of clone or clone3 may start on a new stack, or share its parent's, so it cannot return
   through frames of ours.  `syscall` therefore hands those calls to __mcountmt_clone, which leaves
   the stack as glibc's syscall does, and jumps to syscall_failed if the call fails.  It lies
   outside the runtime's code, so its time is the program's.  Every other call, a clone that only
   forks included, goes on to syscall_wrapper with its arguments untouched.  */
/* clang-format off */
#include "runtime/arch/asm.h"

#include <sys/syscall.h>

/* The same on every port, and missing from older headers.  */
#define CLONE3 435
#define CLONE_VM 0x100

/* Not protected, like the wrappers that are written in C.  */
.macro syscall_entry
    .text
    .p2align 4
    .weak syscall
    .type syscall, %function
syscall:
.endm

.macro clone_entry
    .section .program_text, "ax", %progbits
    .p2align 2
public __mcountmt_clone
.Lclone:
.endm
