/* Raw measurements: a tree of stacks and a table of calls, each with duplicates summed.  All zeros
   is an empty record.  */
#ifndef REPORTER_MODEL_RECORD_H
#define REPORTER_MODEL_RECORD_H

#include "reporter/model/profile.h"

/* Frame number N is frames[N - 1], and 0 stands above the outermost.  A parent precedes its
   children.  */
struct record_frame {
    uint32_t parent;
    uint32_t location;
    struct cost self;
};

struct record_call {
    uint32_t site;   /* a location; FUNCTION_ROOT's for an unknown caller */
    uint32_t callee; /* a function */
    uint64_t count;
    /* Some of the calls or time from SITE may have reached CALLEE through other functions' tail
       calls. COUNT may then be 0.  */
    bool ambiguous;
};

/* What a frame had to do with a lock.  */
struct record_lock {
    uint32_t frame; /* 0 for a holder whose stack is unknown */
    uint32_t lock;  /* a number: see struct lock */
    /* The part of the frame's self cost that went on getting the lock: blocked, or ready after
       being woken.  */
    struct cost waited;
    /* Seconds that other threads were seen blocked while this stack held the lock.  It is no part
       of any cost, and only weighs a lock's holders against each other.  */
    double blame;
    double holder_samples; /* that BLAME rests on */
};

/* The number of PARENT's child at LOCATION, which is added if it is new.  */
uint32_t record_frame(struct record *record, uint32_t parent, uint32_t location);

/* Add OTHER's frames, but not their costs.  Returns RECORD's number for each of OTHER's numbers; to
   be freed.  */
uint32_t *record_add_frames(struct record *record, const struct record *other);

void record_charge(struct record *record, uint32_t frame, struct cost cost);
void record_add_call(struct record *record, struct record_call call);
void record_add_lock(struct record *record, struct record_lock use);
void record_merge(struct record *record, const struct record *other);

/* Give back the memory that only additions need.  None may follow.  */
void record_seal(struct record *record);

void record_fini(struct record *record);

#endif
