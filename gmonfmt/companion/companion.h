/* What the companion file (mtgmon.out) holds, and how to write one.  mtgmon.out(5) gives the bytes.
   Nothing here uses malloc or stdio.  */
#ifndef GMONFMT_COMPANION_COMPANION_H
#define GMONFMT_COMPANION_COMPANION_H

#include "gmonfmt/base/buffer.h"
#include "gmonfmt/base/cursor.h"
#include "gmonfmt/companion/locks.h"
#include "gmonfmt/companion/loss.h"
#include "gmonfmt/companion/sampling.h"

/* A place in the code: an object's number and a link-time address within it.  An address in no
   object has object PLACE_NO_OBJECT and keeps its run-time value.  Zero means "nowhere".  */
typedef uint64_t place_t;

enum {
    PLACE_NO_OBJECT = 0,
    PLACE_EXECUTABLE = 1,
    PLACE_MAX_OBJECT = 0xffff,
    PLACE_ADDRESS_BITS = 48
};

static inline uint64_t place_address(place_t place)
{
    return place & ((UINT64_C(1) << PLACE_ADDRESS_BITS) - 1);
}

static inline uint32_t place_object(place_t place)
{
    return (uint32_t)(place >> PLACE_ADDRESS_BITS);
}

static inline place_t place_make(uint32_t object, uint64_t address)
{
    return (uint64_t)object << PLACE_ADDRESS_BITS | place_address(address);
}

enum companion_clock {
    COMPANION_CLOCK_CPU,
    COMPANION_CLOCK_WALL
};

enum companion_ending {
    ENDING_EXIT,
    ENDING_SNAPSHOT, /* the program went on running */
    ENDING_EXEC,
    ENDING_SIGNAL
};

/* When a process or thread was recorded, in microseconds since the process's start_ns.  This is
   read with its owner, but timeline.h writes it, and reads its entries for those who want them.  */
struct companion_timeline {
    bool known;
    uint64_t start_us, end_us;
    /* A process's: its threads' entries before THINNED_US lie on a grid this coarse, if not 0.  */
    uint64_t grid_us, thinned_us;
    struct cursor entries;
};

/* The time that the kernel's ticks found in user mode and in the kernel.  Only the ratio counts. */
struct companion_ticks {
    bool known; /* false in the profiles of release 1.0 */
    uint64_t user_ns, system_ns;
};

/* The CPUs that a process may use.  All zeros if unknown.  */
struct companion_cpus {
    const uint8_t *set; /* bit N % 8 of byte N / 8: CPU N is in some thread's affinity */
    size_t set_size;
    uint64_t quota;  /* of its cgroup, in thousandths of a CPU; 0 for none */
    uint64_t cgroup; /* the same in the processes of one host that share that quota */
};

/* Times count only while recording was on, and since the last reset or fork.  */
struct companion_process {
    uint32_t pid;
    int32_t rank;      /* -1 outside a launcher's job */
    uint32_t job_size; /* the number of ranks; 0 if unknown */
    const char *host;
    uint32_t clock;        /* enum companion_clock */
    uint32_t ending;       /* enum companion_ending */
    uint32_t signal;       /* with ENDING_SIGNAL */
    uint32_t requested_hz; /* 0 for the default */
    uint64_t period_ns;    /* CPU time between a thread's samples, as far as the kernel allows */
    uint64_t cpu_ns;       /* the process's CPU clock, threads that were never seen included */
    uint64_t runtime_ns;   /* of that, the runtime's own thread */
    uint64_t startup_ns;   /* CPU time used before the runtime started; not part of cpu_ns */
    uint64_t elapsed_ns;
    uint64_t losses[LOSS_KINDS];
    /* These are 0 if unknown, as in the profiles of release 1.0.  */
    uint64_t run; /* the same in all the processes of one run */
    uint32_t parent_pid;
    uint64_t start_ns;        /* since 1970: the fork or exec with which this image begins */
    uint64_t birth;           /* with host and pid, names the process; exec does not change it */
    uint64_t lifetime_cpu_ns; /* all that the process has used, recorded or not, across exec */
    struct companion_ticks ticks;
    struct companion_cpus cpus;
    struct companion_timeline timeline;
};

struct companion_object {
    uint32_t number; /* as in a place; the executable is PLACE_EXECUTABLE */
    const char *path;
    const uint8_t *build_id;
    size_t build_id_size;
    uint64_t load_bias;
    uint64_t low, high; /* link-time bounds of its executable segments */
    /* The whole ELF image of an object that has no file (the vDSO), else empty.  */
    const uint8_t *image;
    size_t image_size;
    uint64_t digest; /* see digest.h; 0 if there is none */
};

/* Calls as a hook saw them.  All but SELF of an -finstrument-functions arc are return addresses.
   With -pg, SELF is where the hook returned to, and SITE and CONTEXT are zero.  With
   -finstrument-functions, SELF is the function's address, SITE is where the hook returned to, and
   CONTEXT is the SITE of the innermost function that had been entered and not left.  CONTEXT may be
   zero, or stale after a longjmp or a switch of coroutines.  */
struct companion_arc {
    place_t from;
    place_t self;
    place_t site;
    place_t context;
    uint64_t count;
};

enum companion_node_kind {
    NODE_CODE,     /* a frame; its samples found the thread running there */
    NODE_WAITING,  /* a leaf: the thread was off the CPU there */
    NODE_OVERHEAD, /* a leaf with no place: the runtime was working for the parent frame */
    NODE_CUT       /* a root with no place: the frames outside its children are unknown */
};

/* Nodes that differ only in these are separate nodes.  A reader ignores those that it does not
 * know.
 */
enum companion_node_flag {
    /* Ticks that found the thread in the kernel, while perf events sampled its user mode.  */
    NODE_IN_KERNEL = 1 << 0,
    /* Some frame of the stack that ends here was inferred from code without unwind tables.  */
    NODE_INFERRED = 1 << 1,
    /* The thread was blocked, and some frame was found by searching its stack.  */
    NODE_SEARCHED = 1 << 2,
    /* Of NODE_WAITING: the thread was not blocked but ready to run.  A root with no place has such
       time from before any stack was known.  */
    NODE_READY = 1 << 3,
    /* Of NODE_WAITING: the thread was reading or writing an unnamed pipe.  */
    NODE_ON_PIPE = 1 << 4,
};

/* One frame in a thread's tree of stacks.  The nodes with samples are its pc histogram.  PLACE lies
   within the instruction concerned: it is an interrupted pc, or a return address less one.  */
struct companion_node {
    uint32_t parent; /* 0 for a root, else 1 + the index of an earlier node */
    uint8_t kind;    /* enum companion_node_kind */
    uint8_t flags;   /* enum companion_node_flag */
    uint16_t lock;   /* that a NODE_WAITING waits for, or 0; the process may have no such lock */
    place_t place;
    uint64_t samples;
    uint64_t ns; /* what the samples stand for, before weigh.h scales it to the clock */
};

enum {
    COMPANION_NAME_SIZE = 16
};

struct companion_thread {
    uint32_t tid;
    uint64_t threads; /* 1, or how many ended threads were folded into this record (tid 0) */
    char name[COMPANION_NAME_SIZE]; /* NUL-terminated */
    place_t start;                  /* the thread's start routine, where known */
    uint64_t cpu_ns;                /* by the thread's own CPU clock */
    uint64_t handler_ns;            /* of that, spent taking samples; in no node */
    uint64_t elapsed_ns;
    const struct companion_arc *arcs;
    size_t arc_count;
    const struct companion_node *nodes;
    size_t node_count;
    const struct companion_blame *blames;
    size_t blame_count;
    struct companion_ticks ticks;
    struct companion_sampling sampling;
    struct companion_timeline timeline;
};

struct companion_image {
    const uint8_t *data;
    size_t size;
};

/* An image is written into an empty buffer: begin, the objects, the threads, the locks, finish.  A
   thread's bytes stand alone, so they may be put into another buffer first and appended later.  */
void companion_begin(struct buffer *out, const struct companion_process *process);
void companion_put_object(struct buffer *out, const struct companion_object *object);
void companion_put_thread(struct buffer *out, const struct companion_thread *thread);
void companion_put_locks(struct buffer *out, const struct companion_lock *locks, size_t count);

/* Tie the image to the gmon.out whose bytes are GMON, and seal it with its checksum.  A file may
   hold several images back to back; the one that counts is the one tied to its gmon.out.  */
void companion_finish(struct buffer *out, const uint8_t *gmon, size_t gmon_size);

/* Append IMAGES, which are sound and lie back to back, to the finished image in OUT, and tie them
   to the same gmon.out.  */
void companion_append_tied(struct buffer *out, struct companion_image images);

#endif
