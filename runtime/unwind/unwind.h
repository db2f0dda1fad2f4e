/* Call stacks, from unwind tables or the code itself.  Whatever the stack holds, the unwinder does
   not fault, wait or call into libc.  It needs under 32 KiB of stack.  */
#ifndef RUNTIME_UNWIND_UNWIND_H
#define RUNTIME_UNWIND_UNWIND_H

#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"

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
    bool whole;    /* reaches the start of the thread or coroutine */
    bool deep;     /* has more than UNWIND_MAX_DEPTH frames, so recursion is folded: see fold.h */
    bool skipped;  /* is deep, and was not walked to its end */
    bool inferred; /* some caller was worked out from code that has no unwind tables */
    bool searched; /* some caller of a blocked thread was found by searching its stack */
    uintptr_t outermost_sp;
    uintptr_t pcs[UNWIND_MAX_DEPTH];
};

/* Context: start-up, once, after objects_init; calls libc.  */
void unwind_init(void);

/* The stack of the calling thread.  KNOWN, at first all zeros, remembers where that lies, which
   saves system calls.  Unless MAY_FOLD, a deep stack is skipped.  Context: a signal handler, with
   the context that it was given.  */
void unwind_own(struct stack *stack, const ucontext_t *context, struct range *known, bool may_fold);

/* The stack of another thread, blocked in the kernel, of which only SP and PC are known.  COPY is a
   window on that stack, which may be empty.  If it has moved afterwards, the stack itself was read,
   and the caller must check that the thread did not run meanwhile.  */
void unwind_blocked(struct stack *stack, uintptr_t sp, uintptr_t pc, struct window *copy);

#endif
