/* Every thread needs a signal stack, for a sample may find it on a coroutine's tiny stack and a
   fault may find its stack used up.  Ours is installed whenever the program's is not, and the
   wrapper of sigaltstack hides it.  */
#ifndef RUNTIME_SAMPLE_SIGNAL_STACK_H
#define RUNTIME_SAMPLE_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>

/* A thread's memory for signals is laid out as: guard | signal stack | work stack.  */
enum {
    /* A multiple of any page size.  */
    SIGNAL_GUARD_SIZE = 64 << 10,
    /* The program's own SA_ONSTACK handlers run here too.  */
    SIGNAL_STACK_SIZE = 256 << 10,
    /* The odd half page lets the stack's top share a page with whatever follows.  */
    WORK_STACK_SIZE = 62 << 10,
    SIGNAL_MEMORY_SIZE = SIGNAL_GUARD_SIZE + SIGNAL_STACK_SIZE + WORK_STACK_SIZE
};

/* Only its own thread uses one.  */
struct signal_stack {
    char *memory;
    stack_t tiny; /* the program's, if that is too small for a sample and ours replaces it */
};

/* Context: start-up.  */
void signal_stack_init(void);

/* Make sure that the calling thread has a stack that can take a sample.  Context: signals blocked.
 */
void signal_stack_provide(struct signal_stack *stack);

/* Call WORK(DATA) with room for the unwinder.  Context: a handler of the runtime's, with every
   signal blocked, and the CONTEXT that it was given.  */
void signal_stack_run(struct signal_stack *stack, ucontext_t *context, void (*work)(void *),
                      void *data);

/* The runtime's own, as sigaltstack describes it.  */
stack_t signal_stack_ours(const struct signal_stack *stack);

/* Turn SEEN, as the kernel reports it, into what the program believes it to be.  */
void signal_stack_disguise(const struct signal_stack *stack, stack_t *seen);

/* Whether the caller runs on the runtime's signal stack, with as much room as the work stack has.
 */
bool signal_stack_has_room(const struct signal_stack *stack);

/* The top of a stack for the thread to use while it has all signals blocked.  */
static inline void *signal_stack_work_top(const struct signal_stack *stack)
{
    return stack->memory + SIGNAL_MEMORY_SIZE;
}

/* Whether samples must be blocked inside the program's SA_ONSTACK handlers, because some signal
   stack has no room for a second signal frame.  */
bool signal_stack_any_cramped(void);

#endif
