#include "reporter/analysis/locks.h"

#include "reporter/analysis/wait_kinds.h"
#include "reporter/model/record.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A variable with more contended locks than this is an array of them, and gets one entry.  */
    MOST_LOCKS_APART = 8
};

struct gathering {
    const struct profile *profile;
    const struct record *record;
    struct locks *locks;
    uint32_t *users; /* by frame: the innermost frame of the user's at or outside it, or 0 */
};

const char *lock_kind_name(enum lock_kind kind)
{
    static const char *const names[] = {[LOCK_MUTEX] = "mutex",
                                        [LOCK_RWLOCK] = "rwlock",
                                        [LOCK_OTHER] = "lock",
                                        [LOCK_FUTEX] = "futex"};
    return names[kind];
}

/* A sample takes the blame until the next, so their weights vary about as much as they are large.
   That makes two samples worth one.  The two more on either side are Agresti and Coull's.  */
double lock_holder_error(const struct contended_lock *lock)
{
    double known = cost_seconds(lock->waited) - lock->unknown_seconds;
    if (!lock->holder_count || known <= 0)
        return 0;
    double count = lock->holder_samples / 2 + 4;
    double share = ((count - 4) * lock->holders[0].seconds / known + 2) / count;
    share = share > 0.5 ? share : 0.5;
    return 2 * square_root(share * (1 - share) / count) * known / cost_seconds(lock->waited);
}

static uint32_t location_of(const struct gathering *gathering, uint32_t frame)
{
    return frame ? gathering->record->frames[frame - 1].location : FUNCTION_ROOT;
}

static uint32_t function_of(const struct gathering *gathering, uint32_t frame)
{
    return gathering->profile->locations[location_of(gathering, frame)].function;
}

static uint32_t *find_users(const struct gathering *gathering)
{
    const struct record *record = gathering->record;
    struct map known = {0};
    struct activity *activities = wait_kinds_classify_record(gathering->profile, record, &known);
    uint32_t *users = xcalloc(record->frame_count + 1, sizeof *users);
    for (uint32_t i = 1; i <= record->frame_count; i++)
        users[i] = activities[i].user != FUNCTION_ROOT ? activities[i].blamed : 0;
    free(activities);
    map_fini(&known);
    return users;
}

/* Where a thread asks for a lock.  With none of the user's code on the stack, that is FRAME.  */
static uint32_t waiting_frame(const struct gathering *gathering, uint32_t frame)
{
    return gathering->users[frame] ? gathering->users[frame] : frame;
}

/* For each lock's number, the frame that waited longest for it, or 0.  To be freed.  */
static uint32_t *find_sites(const struct gathering *gathering)
{
    size_t count = gathering->profile->lock_count + 1;
    uint32_t *sites = xcalloc(count, sizeof *sites);
    double *longest = xcalloc(count, sizeof *longest);
    for (size_t i = 0; i < gathering->record->lock_count; i++) {
        const struct record_lock *use = &gathering->record->locks[i];
        double seconds = cost_seconds(use->waited);
        /* A wait that ended as it was looked at has no stack, and names a lock only for want of
           any other.  */
        if (!gathering->users[use->frame] && seconds > 0)
            seconds = DBL_MIN;
        if (seconds > longest[use->lock]) {
            longest[use->lock] = seconds;
            sites[use->lock] = waiting_frame(gathering, use->frame);
        }
    }
    free(longest);
    return sites;
}

/* For each variable, how many different locks in it were waited for.  */
static void count_members(const struct profile *profile, const uint32_t *sites, struct map *members)
{
    struct map seen = {0};
    for (size_t i = 0; i < profile->lock_count; i++) {
        const struct lock *lock = &profile->locks[i];
        if (sites[i + 1] && lock->symbol &&
            (*map_at(&seen, (uintptr_t)lock->symbol, (uintptr_t)lock->member))++ == 0)
            *map_at(members, (uintptr_t)lock->symbol, lock->object) +=
                lock->address ? 1 : MOST_LOCKS_APART + 1;
    }
    map_fini(&seen);
}

/* Make an entry for each name.  */
static void make_items(struct gathering *gathering)
{
    const struct profile *profile = gathering->profile;
    struct locks *locks = gathering->locks;
    uint32_t *sites = find_sites(gathering);
    struct map members = {0}, index = {0};
    struct string_set names = {0};
    count_members(profile, sites, &members);
    for (size_t i = 0; i < profile->lock_count; i++) {
        const struct lock *lock = &profile->locks[i];
        if (!sites[i + 1])
            continue;
        uint32_t taker = function_of(gathering, sites[i + 1]);
        bool is_array = map_get(&members, (uintptr_t)lock->symbol, lock->object) > MOST_LOCKS_APART;
        char *name = lock->symbol ? xformat("%s%s", lock->symbol, is_array ? "" : lock->member)
                                  : xformat("%s in %s", lock_kind_name(lock->kind),
                                            profile->functions[taker].name);
        uint32_t scope = lock->symbol ? lock->object : location_of(gathering, sites[i + 1]);
        uint32_t *number =
            map_at(&index, map_pair(string_set_add(&names, name), lock->kind), scope);
        if (!*number) {
            *APPEND(locks->items, locks->count) = (struct contended_lock){
                .name = xstrdup(name), .kind = lock->kind, .address = lock->address};
            *number = (uint32_t)locks->count;
        }
        struct contended_lock *item = &locks->items[*number - 1];
        item->is_variable = lock->symbol;
        if (item->address != lock->address)
            item->address = 0;
        locks->item_numbers[i + 1] = *number;
        free(name);
    }
    string_set_fini(&names);
    map_fini(&index);
    map_fini(&members);
    free(sites);
}

/* Seconds that one stack waited for an entry, or made others wait.  */
struct share {
    uint32_t item;
    bool holds;
    uint32_t function, location, frame;
    double seconds;
};

static int by_party(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    int order = COMPARE(map_pair(a->item, a->holds), map_pair(b->item, b->holds));
    if (!order)
        order = COMPARE(map_pair(a->function, a->location), map_pair(b->function, b->location));
    return order ? order : COMPARE(a->frame, b->frame);
}

/* The party that the COUNT SHARES of one function make.  */
static struct lock_party sum_party(const struct gathering *gathering, const struct share *shares,
                                   size_t count)
{
    struct lock_party party = {.function = shares->function, .location = shares->location};
    double line = 0, heaviest_line = 0, stack = 0, heaviest_stack = 0;
    uint32_t frame = shares->frame;
    for (const struct share *it = shares; it < shares + count; it++) {
        party.seconds += it->seconds;
        line = (it > shares && it->location == it[-1].location ? line : 0) + it->seconds;
        stack = (it > shares && it->frame == it[-1].frame ? stack : 0) + it->seconds;
        if (line > heaviest_line) {
            heaviest_line = line;
            party.location = it->location;
        }
        if (stack > heaviest_stack) {
            heaviest_stack = stack;
            frame = it->frame;
        }
    }
    for (size_t i = 0; i < LOCK_PARTY_CALLERS && frame; i++) {
        frame = gathering->users[gathering->record->frames[frame - 1].parent];
        party.callers[i] = function_of(gathering, frame);
    }
    return party;
}

static struct share share_of(const struct gathering *gathering, uint32_t item, bool holds,
                             uint32_t frame, double seconds)
{
    return (struct share){
        item, holds, function_of(gathering, frame), location_of(gathering, frame), frame, seconds};
}

/* The frames of one function for one caller.  */
struct call {
    struct cost all, for_locks;
};

static struct call *call_of(const struct gathering *gathering, struct call *calls,
                            struct map *index, uint32_t frame)
{
    uint32_t *first =
        map_at(index, gathering->record->frames[frame - 1].parent, function_of(gathering, frame));
    *first = *first ? *first : frame;
    return &calls[*first];
}

/* Whether all that the function at USE's frame does is to wait for the lock.  A program's own may
   do much else besides its futex call.  */
static bool only_waits(const struct gathering *gathering, const struct record_lock *use)
{
    const struct profile *profile = gathering->profile;
    return profile->locks[use->lock - 1].kind != LOCK_FUTEX ||
           strcmp(profile->functions[function_of(gathering, use->frame)].name, "syscall") == 0;
}

/* The cost of each of the record's waits for a lock; to be freed.  A thread that runs in a call
   which others are seen blocked in is on its way into that wait or out of it.  For waits of
   microseconds that is most of their cost.  */
static struct cost *complete_waits(const struct gathering *gathering)
{
    const struct record *record = gathering->record;
    struct call *calls = xcalloc(record->frame_count + 1, sizeof *calls);
    struct map index = {0};
    for (uint32_t i = 1; i <= record->frame_count; i++)
        cost_add(&call_of(gathering, calls, &index, i)->all, record->frames[i - 1].self);
    for (const struct record_lock *it = record->locks; it < record->locks + record->lock_count;
         it++)
        if (it->frame)
            cost_add(&call_of(gathering, calls, &index, it->frame)->for_locks, it->waited);

    struct cost *waits = xcalloc(record->lock_count, sizeof *waits);
    for (size_t i = 0; i < record->lock_count; i++) {
        const struct record_lock *use = &record->locks[i];
        waits[i] = use->waited;
        if (use->waited.waiting <= 0 || !only_waits(gathering, use))
            continue;
        const struct call *call = call_of(gathering, calls, &index, use->frame);
        struct cost rest = cost_less(call->all, call->for_locks);
        double blocked = call->for_locks.waiting + (rest.waiting > 0 ? rest.waiting : 0);
        double share = use->waited.waiting / blocked;
        waits[i].running += rest.running * share;
        waits[i].ready += rest.ready > 0 ? rest.ready * share : 0;
    }
    map_fini(&index);
    free(calls);
    return waits;
}

/* Each lock's waiting goes to its holders in proportion to their blame.  That includes the time
   that it takes to hand the lock over, when nobody holds it.  */
static struct share *share_out(const struct gathering *gathering, size_t *count)
{
    const struct record *record = gathering->record;
    struct locks *locks = gathering->locks;
    struct {
        double waited, blame;
    } *sums = xcalloc(gathering->profile->lock_count + 1, sizeof *sums);
    struct cost *waits = complete_waits(gathering);
    for (size_t i = 0; i < record->lock_count; i++) {
        sums[record->locks[i].lock].waited += cost_seconds(waits[i]);
        sums[record->locks[i].lock].blame += record->locks[i].blame;
    }
    struct share *shares = NULL;
    for (size_t i = 0; i < record->lock_count; i++) {
        const struct record_lock *use = &record->locks[i];
        uint32_t number = locks->item_numbers[use->lock];
        if (!number)
            continue;
        struct contended_lock *item = &locks->items[number - 1];
        double waited = cost_seconds(waits[i]), blame = sums[use->lock].blame;
        cost_add(&item->waited, waits[i]);
        if (waited > 0)
            *APPEND(shares, *count) =
                share_of(gathering, number, false, waiting_frame(gathering, use->frame), waited);
        double caused = blame > 0 ? sums[use->lock].waited * use->blame / blame : waited;
        if (blame <= 0 || !gathering->users[use->frame])
            item->unknown_seconds += caused;
        else if (caused > 0)
            *APPEND(shares, *count) =
                share_of(gathering, number, true, gathering->users[use->frame], caused);
        if (gathering->users[use->frame])
            item->holder_samples += use->holder_samples;
    }
    free(waits);
    free(sums);
    return shares;
}

static void add_parties(const struct gathering *gathering)
{
    size_t count = 0;
    struct share *shares = share_out(gathering, &count);
    array_sort(shares, count, sizeof *shares, by_party);
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct share *it = &shares[first];
        while (end < count && shares[end].item == it->item && shares[end].holds == it->holds &&
               shares[end].function == it->function)
            end++;
        struct contended_lock *item = &gathering->locks->items[it->item - 1];
        struct lock_party party = sum_party(gathering, it, end - first);
        if (it->holds)
            *APPEND(item->holders, item->holder_count) = party;
        else
            *APPEND(item->waiters, item->waiter_count) = party;
    }
    free(shares);
}

static int by_seconds(const void *left, const void *right)
{
    const struct lock_party *a = left, *b = right;
    int order = COMPARE(b->seconds, a->seconds);
    return order ? order : COMPARE(a->function, b->function);
}

static int by_waiting(const void *left, const void *right)
{
    const struct contended_lock *a = *(struct contended_lock *const *)left;
    const struct contended_lock *b = *(struct contended_lock *const *)right;
    int order = COMPARE(a->kind == LOCK_FUTEX, b->kind == LOCK_FUTEX);
    if (!order)
        order = COMPARE(cost_seconds(b->waited), cost_seconds(a->waited));
    return order ? order : COMPARE(a, b);
}

static void put_in_order(struct locks *locks, size_t lock_count)
{
    struct contended_lock **order = xcalloc(locks->count, sizeof *order);
    for (size_t i = 0; i < locks->count; i++)
        order[i] = &locks->items[i];
    array_sort(order, locks->count, sizeof *order, by_waiting);
    struct contended_lock *items = xcalloc(locks->count, sizeof *items);
    uint32_t *numbers = xcalloc(locks->count + 1, sizeof *numbers);
    for (uint32_t i = 0; i < locks->count; i++) {
        items[i] = *order[i];
        numbers[order[i] - locks->items + 1] = i + 1;
        array_sort(items[i].waiters, items[i].waiter_count, sizeof(struct lock_party), by_seconds);
        array_sort(items[i].holders, items[i].holder_count, sizeof(struct lock_party), by_seconds);
    }
    for (size_t i = 1; i <= lock_count; i++)
        locks->item_numbers[i] = numbers[locks->item_numbers[i]];
    free(numbers);
    free(order);
    free(locks->items);
    locks->items = items;
}

void locks_init(struct locks *locks, const struct profile *profile, const struct part *part)
{
    *locks = (struct locks){.item_numbers = xcalloc(profile->lock_count + 1, sizeof(uint32_t))};
    if (!part->record.lock_count)
        return;
    struct gathering gathering = {profile, &part->record, locks, NULL};
    gathering.users = find_users(&gathering);
    make_items(&gathering);
    add_parties(&gathering);
    put_in_order(locks, profile->lock_count);
    free(gathering.users);
}

void locks_fini(struct locks *locks)
{
    for (size_t i = 0; i < locks->count; i++) {
        free(locks->items[i].name);
        free(locks->items[i].waiters);
        free(locks->items[i].holders);
    }
    free(locks->items);
    free(locks->item_numbers);
}

const struct contended_lock *locks_find(const struct locks *locks, uint32_t number)
{
    return locks->item_numbers[number] ? &locks->items[locks->item_numbers[number] - 1] : NULL;
}
