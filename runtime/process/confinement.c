#include "runtime/process/confinement.h"

#include "gmonfmt/base/number.h"
#include "runtime/base/lock.h"
#include "runtime/base/state.h"
#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"
#include "runtime/output/keeper.h"
#include "runtime/process/control.h"
#include "runtime/process/fatal_signals.h"
#include "runtime/process/helper_thread.h"
#include "runtime/thread/hold.h"
#include "runtime/thread/thread_list.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    LONGEST_FILTER = 4096,
    /* Stand-ins for arguments.  */
    ADDRESS = 1 << 28,
    SIZE = 4096,
    DESCRIPTOR = 3,
    /* Operations of futex.  */
    WAIT = 0,
    WAKE = 1,
    PRIVATE = 128
};

/* The kernel's struct sock_fprog.  */
struct program {
    unsigned short length;
    uintptr_t instructions;
};

/* What it takes to count, to make a profile in memory, and to hand it to the keeper.  */
static const struct system_call for_profile[] = {
    {SYS_getpid, {0}},
    {SYS_gettid, {0}},
    {SYS_rt_sigprocmask, {SIG_SETMASK, ADDRESS, ADDRESS, sizeof(uint64_t)}},
    {SYS_clock_gettime, {CLOCK_MONOTONIC, ADDRESS}},
    {SYS_clock_gettime, {CLOCK_PROCESS_CPUTIME_ID, ADDRESS}},
    {SYS_clock_gettime, {CLOCK_THREAD_CPUTIME_ID, ADDRESS}},
    {SYS_futex, {ADDRESS, WAIT}},
    {SYS_futex, {ADDRESS, WAKE}},
    {SYS_futex, {ADDRESS, WAIT | PRIVATE}},
    {SYS_futex, {ADDRESS, WAKE | PRIVATE}},
#ifdef SYS_mmap2
    {SYS_mmap2, {0, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1}},
#else
    {SYS_mmap, {0, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1}},
#endif
    {SYS_mremap, {ADDRESS, SIZE, SIZE, MREMAP_MAYMOVE}},
    {SYS_munmap, {ADDRESS, SIZE}},
    {SYS_close, {DESCRIPTOR}}};

static const struct system_call for_files[] = {
    {SYS_openat, {AT_FDCWD, ADDRESS, O_RDONLY | O_CLOEXEC | O_NONBLOCK}},
    {SYS_openat, {AT_FDCWD, ADDRESS, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666}},
    {SYS_read, {DESCRIPTOR, ADDRESS, SIZE}},
    {SYS_write, {DESCRIPTOR, ADDRESS, SIZE}},
    {SYS_lseek, {DESCRIPTOR, 0, SEEK_END}},
#ifdef SYS_fstatat64
    {SYS_fstatat64, {AT_FDCWD, ADDRESS, ADDRESS}},
#else
    {SYS_newfstatat, {AT_FDCWD, ADDRESS, ADDRESS}},
#endif
#ifdef SYS_renameat
    {SYS_renameat, {AT_FDCWD, ADDRESS, AT_FDCWD, ADDRESS}},
#else
    {SYS_renameat2, {AT_FDCWD, ADDRESS, AT_FDCWD, ADDRESS}},
#endif
    {SYS_unlinkat, {AT_FDCWD, ADDRESS}},
    {SYS_getcwd, {ADDRESS, SIZE}},
    {SYS_prlimit64, {0, 0, 0, ADDRESS}}};

static const struct system_call for_samples[] = {{SYS_rt_sigreturn, {0}}};
static const struct system_call for_helpers[] = {{SYS_exit, {0}}};

static bool will_allow_all(const struct system_call *calls, size_t count)
{
    while (count && filters_will_allow(&calls[count - 1]))
        count--;
    return !count;
}

#define WILL_ALLOW(calls) will_allow_all(calls, sizeof(calls) / sizeof *(calls))

/* Whether a handler can still end the process with the signal that it caught, whichever that is. */
static bool will_allow_dying(void)
{
    long tid = SYS(gettid);
    for (long signal = 1; signal <= LAST_SIGNAL; signal++) {
        const struct system_call calls[] = {
            {SYS_rt_sigreturn, {0}},
            {SYS_rt_sigaction, {signal, ADDRESS, 0, sizeof(uint64_t)}},
            {SYS_rt_sigaction, {signal, 0, ADDRESS, sizeof(uint64_t)}},
            {SYS_tgkill, {state.pid, tid, signal}}};
        if (!WILL_ALLOW(calls))
            return false;
    }
    return true;
}

static void stop_samplers(void *count)
{
    for (struct thread *thread = thread_list_first(); thread; thread = thread->next) {
        *(uint64_t *)count += thread->sampler.signal != 0;
        sampler_stop(&thread->sampler);
    }
}

/* Returns how many threads were being sampled.  */
static uint64_t stop_sampling(void)
{
    uint64_t count = 0;
    sampler_start_no_more();
    hold_until_runtime_is_left();
    lock_run(LOCK_WAIT, stop_samplers, &count);
    return count;
}

/* Write the profile now, and do nothing more in this process or its children.  */
static void withdraw(void)
{
    helper_stop();
    control_record(false);
    stop_sampling();
    state_lose(LOSS_CONFINED, 1);
    output_take_no_more();
    control_dump(NULL, false);
    output_release_access();
    fatal_signals_give_back();
    state.withdrawn = true;
    hold_until_runtime_is_left();
}

static bool leave_files_to_keeper(void)
{
    output_keep_access();
    output_prefer_keeper();
    return keeper_is_present();
}

static void adapt(bool all_threads)
{
    if (!WILL_ALLOW(for_profile) || (!WILL_ALLOW(for_files) && !leave_files_to_keeper())) {
        withdraw();
        return;
    }
    if (all_threads && !WILL_ALLOW(for_helpers))
        helper_give_up("a seccomp filter would not let it end");
    if (!WILL_ALLOW(for_samples))
        state_lose(LOSS_FILTERED_THREADS, stop_sampling());
    if (!will_allow_dying())
        fatal_signals_give_back();
}

static bool read_instructions(struct filter_instruction *to, const struct program *program)
{
    size_t size = program->length * sizeof *to;
    for (size_t done = 0; done < size; done += READ_GRANULE)
        if (!safe_read((char *)to + done, program->instructions + done,
                       (size_t)least(size - done, READ_GRANULE)))
            return false;
    return true;
}

static void add(const struct program *program, bool all_threads)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)objects_executable()->image.header;
    struct filter_instruction *room = filters_begin(program->length, header->e_machine);
    if ((room && !read_instructions(room, program)) || filters_repeat())
        return;
    if (!state.withdrawn)
        adapt(all_threads);
    filters_announce();
    /* Another thread may have got past the check of a call, and not made it yet.  */
    if (all_threads)
        hold_until_runtime_is_left();
    filters_commit();
}

static void add_in_turn(const struct program *program, bool all_threads)
{
    /* The ID of the process, so that a forked child finds it free.  */
    static _Atomic int taken_in;
    while (atomic_exchange(&taken_in, state.pid) == state.pid)
        sys_wait(&taken_in, state.pid, NS_PER_MS);
    add(program, all_threads);
    taken_in = 0;
}

void confinement_before_filter(uintptr_t address, bool all_threads)
{
    struct program program;
    /* Libraries probe the kernel with calls that are bound to fail.  */
    if (!address || (!state.withdrawn && !state_in_charge()))
        return;
    if (safe_read(&program, address, sizeof program)) {
        if (program.length && program.length <= LONGEST_FILTER)
            add_in_turn(&program, all_threads);
    } else if (state.withdrawn) {
        /* An earlier filter has left no way to read this one, so assume the worst.  */
        confinement_before_strict_mode();
    }
}

/* It allows four calls, none of which is of use without the others that it forbids.  */
void confinement_before_strict_mode(void)
{
    if (state.withdrawn || state_in_charge())
        add_in_turn(&(struct program){0}, false);
}
