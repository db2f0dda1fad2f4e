/* What the whole runtime shares: whether it is running and recording, and what it has lost.  */
#ifndef RUNTIME_BASE_STATE_H
#define RUNTIME_BASE_STATE_H

#include "gmonfmt/companion/companion.h"
#include "runtime/base/sys.h"

#pragma GCC visibility push(hidden)

/* A name that programs call.  Weak, so that the runtime may be named twice on a link line, and so
   that a program's own definition wins.  */
#define PUBLIC __attribute__((weak, visibility("default")))

struct state {
    /* The profiled process; zero until this copy of the runtime has taken charge.  */
    _Atomic int pid;
    bool forked;
    /* A seccomp filter has left the runtime too little, and the profile is written.  */
    atomic_bool withdrawn;
    /* Odd while recording.  Changes at each start, stop and reset, under the control lock.  */
    _Atomic unsigned epoch;
    _Alignas(8) uint64_t losses[LOSS_KINDS];
};

extern struct state state;

/* The bounds of this copy's code; see runtime.ld.  */
extern const char runtime_text_start[];
extern const char runtime_text_end[];

#pragma GCC visibility pop

/* False too in a child that shares or copied our memory behind libc's back, as after vfork.  */
static inline bool state_in_charge(void)
{
    return !state.withdrawn && state.pid == SYS(getpid);
}

static inline bool state_recording(void)
{
    return state.epoch & 1;
}

static inline void state_lose(enum companion_loss loss, uint64_t amount)
{
    arch_count_add(&state.losses[loss], amount);
}

static inline bool state_is_runtime_code(uintptr_t address)
{
    return address >= (uintptr_t)runtime_text_start && address < (uintptr_t)runtime_text_end;
}

#endif
