/* The seccomp filters that the program has been seen to install.  The runtime keeps a copy of each
   and runs it before every system call of its own, so it never makes one that the kernel would
   punish.  A filter counts for the whole process, even if it binds just one thread.

   A filter is added in steps, by one thread at a time.  The rest is async-signal-safe.  */
#ifndef RUNTIME_BASE_FILTERS_H
#define RUNTIME_BASE_FILTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The kernel's struct sock_filter; musl has no header for it.  */
struct filter_instruction {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
};

struct system_call {
    long number;
    long arguments[6];
};

/* Make a system call, or give -ENOSYS if a filter would not allow it.  For SYS.  */
long filters_call(long number, long a, long b, long c, long d, long e, long f);

bool filters_allow(const struct system_call *call);

enum {
    FILTERS_MOST_FORBIDDEN = 32
};

/* A filter that cannot be read was found to kill for the call NUMBER.  Context: start-up.  */
void filters_forbid(long number);

/* Whether the program has installed any, or is about to.  */
bool filters_are_seen(void);

/* Step 1: room for the new filter's LENGTH instructions, which the caller fills.  If that is NULL,
   as it is for a LENGTH of 0, the new filter allows nothing.  ELF_MACHINE is the process's.  */
struct filter_instruction *filters_begin(size_t length, unsigned elf_machine);

/* Whether the new filter equals an earlier one, so that no further step is needed.  */
bool filters_repeat(void);

/* Whether CALL will be allowed once the new filter is there too.  */
bool filters_will_allow(const struct system_call *call);

/* Step 2: all other threads heed the new filter.  */
void filters_announce(void);

/* Step 3: so does the calling one.  */
void filters_commit(void);

#pragma GCC visibility pop

#endif
