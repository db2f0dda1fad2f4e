/* Call stacks, from unwind tables or the code itself.  Whatever the stack holds, the unwinder does
   not fault, wait or call into libc.  It needs under 32 KiB of stack.  */
#ifndef RUNTIME_UNWIND_UNWIND_H
#define RUNTIME_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    UNWIND_MAX_DEPTH = 512
};

/* Innermost frame first.  Each pc lies within the instruction concerned: it is an interrupted pc,
   or a return address less one.  There is always at least one.  */
struct stack {
    size_t depth;
    bool whole; /* reaches the start of the thread or coroutine */
    uintptr_t pcs[UNWIND_MAX_DEPTH];
};

/* Context: start-up, once, after objects_init; calls libc.  */
void unwind_init(void);

/* Context: a signal handler, with the context that it was given.  */
void unwind_interrupted(struct stack *stack, const ucontext_t *context);

/* The stack of another thread, blocked in the kernel, of which only SP and PC are known.  The
   thread may wake or end meanwhile; the caller checks afterwards that it did not run.  */
void unwind_blocked(struct stack *stack, uintptr_t sp, uintptr_t pc);

#endif
