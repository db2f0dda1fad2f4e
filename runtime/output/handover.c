#include "runtime/output/handover.h"

#include "runtime/base/settings.h"
#include "runtime/base/sys.h"

#include <string.h>
#include <sys/mman.h>

enum {
    TRAY_BYTES = (1 << 20) - 64,
    /* Past this, snapshots take no more, or a server's would grow without end.  */
    MOST_TAKEN_BYTES = 4 << 20,
    LONGEST_HOLD_MS = 2000
};

enum tray_state {
    TRAY_OPEN,
    TRAY_OWNER_IN_EXEC, /* which may fail */
    TRAY_CLOSED
};

struct tray {
    atomic_bool held;
    _Atomic int state;
    _Atomic size_t size;
    uint8_t bytes[TRAY_BYTES];
};

static struct tray *_Atomic tray;
static atomic_bool is_owner;
static struct buffer taken;

void handover_before_fork(void)
{
    /* In this order, since another thread may be making the first tray.  */
    bool owns = is_owner;
    struct tray *old = tray;
    if (owns)
        atomic_compare_exchange_strong(&old->state, &(int){TRAY_OWNER_IN_EXEC}, TRAY_OPEN);
    if (owns || settings.has_spool || (old && old->state == TRAY_OPEN))
        return;
    /* The old tray stays mapped, as another thread may be looking at it.  */
    struct tray *made = sys_map(sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED, -1);
    if (made && atomic_compare_exchange_strong(&tray, &old, made))
        is_owner = true;
    else if (made)
        SYS(munmap, made, sizeof *made);
}

/* A holder only copies bytes, so one that takes this long was killed, and the tray is ours.  */
static void hold(struct tray *shared)
{
    _Atomic int nothing = 0;
    for (int ms = 0; ms < LONGEST_HOLD_MS && atomic_exchange(&shared->held, true); ms++)
        sys_wait(&nothing, 0, NS_PER_MS);
}

/* Any descendant can write to the tray, so its bytes are checked, and only after the copy.  */
static void empty(struct tray *shared)
{
    size_t size = shared->size;
    size_t kept = taken.size;
    buffer_append(&taken, shared->bytes, size <= TRAY_BYTES ? size : 0);
    if (!taken.failed)
        shared->size = 0;
    if (taken.size > kept) {
        struct companion_image rest = {taken.data + kept, taken.size - kept};
        for (struct companion_image image; companion_next_image(&rest, &image);)
            kept += image.size;
    }
    buffer_truncate(&taken, kept);
}

bool handover_give(const struct buffer *image)
{
    struct tray *shared = tray;
    if (!shared || is_owner || image->size > TRAY_BYTES)
        return false;
    hold(shared);
    size_t size = shared->size;
    bool is_open = shared->state == TRAY_OPEN;
    bool fits = size <= TRAY_BYTES - image->size;
    if (is_open && fits) {
        memcpy(shared->bytes + size, image->data, image->size);
        shared->size = size + image->size;
    } else if (is_open) {
        empty(shared);
    }
    shared->held = false;
    return is_open && fits;
}

struct companion_image handover_take(enum companion_ending ending)
{
    if (is_owner && (ending != ENDING_SNAPSHOT || taken.size < MOST_TAKEN_BYTES)) {
        struct tray *shared = tray;
        hold(shared);
        if (ending != ENDING_SNAPSHOT)
            shared->state = ending == ENDING_EXEC ? TRAY_OWNER_IN_EXEC : TRAY_CLOSED;
        empty(shared);
        shared->held = false;
    }
    return (struct companion_image){taken.data, taken.size};
}

void handover_after_fork(void)
{
    is_owner = false;
    /* Not freed: the fork may have caught another thread changing it.  */
    taken = (struct buffer){0};
}
