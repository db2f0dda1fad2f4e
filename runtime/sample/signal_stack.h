/* Every thread needs a signal stack, for a sample may find it on a coroutine's tiny stack and a
   fault may find its stack used up.  The program's own will not do: it may be shared or freed, as
   long as none of its handlers runs.  So the kernel holds ours, and the program's is only
   remembered, for the wrapper of sigaltstack and for process/dispatch.c.

   A stack that was installed behind the wrapper's back stays with the kernel.  */
#ifndef RUNTIME_SAMPLE_SIGNAL_STACK_H
#define RUNTIME_SAMPLE_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* SS_AUTODISARM, which libc's headers lack: the stack is disabled while a handler runs.  */
#define SIGNAL_STACK_DISARMS (1U << 31)

/* Only its own thread uses one.  */
struct signal_stack {
    stack_t ours;
    stack_t theirs; /* the program's; SS_DISABLE if it has none */
};

/* Context: start-up.  */
void signal_stack_init(void);

/* Whether all of the process reaches sigaction and sigaltstack through this copy's wrappers.  If
   not, the program's stacks stay with the kernel, and its handlers are left as they are.  */
bool signal_stack_is_hidden(void);

/* The memory that a stack needs, which is no multiple of the page size.  */
size_t signal_stack_memory_size(void);

/* Put a guard at the start of fresh, page-aligned MEMORY.  */
void signal_stack_guard(char *memory);

/* Make a stack of MEMORY, which has its guard.  */
struct signal_stack signal_stack_in(char *memory);

/* Make sure that the calling thread, TID, has a stack that can take a sample.  Context: a new
   thread, with signals blocked.  */
void signal_stack_provide(struct signal_stack *stack, int tid);

/* sigaltstack, as the program is to see it.  */
int signal_stack_change(struct signal_stack *stack, const stack_t *wanted, stack_t *old);

/* Give the kernel the program's stack in place of ours.  False if it did not hold ours, or the
   caller is running on that.  */
bool signal_stack_withdraw(const struct signal_stack *stack);

/* Whether the program's stack is too small for a sample on top of one of its handlers.  */
bool signal_stack_is_cramped(const stack_t *theirs);

/* Call WORK(DATA) with room for the unwinder, or not at all if another's handler has used up that
   room.  Context: a handler of the runtime's, with every signal blocked, and the CONTEXT that it
   was given.  */
void signal_stack_run(struct signal_stack *stack, ucontext_t *context, void (*work)(void *),
                      void *data);

/* Whether code with the stack pointer SP runs on STACK.  */
static inline bool signal_stack_holds(const stack_t *stack, uintptr_t sp)
{
    return sp - 1 - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* The top of our stack, which a thread that is not on it may use while it blocks all signals.  */
static inline void *signal_stack_work_top(const struct signal_stack *stack)
{
    return (char *)stack->ours.ss_sp + stack->ours.ss_size;
}

#endif
