/* gcc's -static links have no .eh_frame_hdr, and section headers are not loaded.  So .eh_frame is
   recognised among the constants: a chain of records that describe the executable's own code.  */
#include "gmonfmt/pages.h"
#include "runtime/unwind/eh_frame.h"

enum {
    RECORD_ALIGNMENT = 4
};

struct index {
    size_t count;
    struct fde_entry entries[];
};

static struct index *_Atomic shared_index;
static struct index empty_index;

/* Count the entries in the chain that starts at AT, and store the first ROOM of them.  */
static size_t walk_chain(struct window *window, const struct image *image, uintptr_t *at,
                         struct fde_entry *entries, size_t room)
{
    struct fde fde = {0};
    size_t count = 0;
    uint32_t head[2]; /* the size, and 0 in a CIE */
    while (window_read(window, *at, head, sizeof head) && head[0] &&
           head[0] % RECORD_ALIGNMENT == 0 && head[0] < image->constants.high - *at) {
        if (head[1]) {
            if (!eh_frame_read_fde(window, *at, &fde))
                break;
            if (range_holds(image->code, fde.code.low) && fde.code.low < fde.code.high) {
                if (count < room)
                    entries[count] = (struct fde_entry){(int32_t)(fde.code.low - image->header),
                                                        (int32_t)(*at - image->header)};
                count++;
            }
        }
        *at += sizeof head[0] + head[0];
    }
    return count;
}

/* Where the longest chain starts, and how many entries it has.  */
static size_t find_chain(struct window *window, const struct image *image, uintptr_t *start)
{
    size_t longest = 0;
    uintptr_t at = image->constants.low & -(uintptr_t)RECORD_ALIGNMENT;
    for (; at < image->constants.high; at += RECORD_ALIGNMENT) {
        struct {
            uint32_t size, id;
            uint8_t version, letter;
        } cie;
        if (!window_read(window, at, &cie, sizeof cie))
            break;
        if (cie.id != 0 || (cie.version != 1 && cie.version != 3) || cie.letter != 'z')
            continue;
        uintptr_t end = at;
        size_t count = walk_chain(window, image, &end, NULL, 0);
        if (count > longest) {
            longest = count;
            *start = at;
        }
        if (count)
            at = end - RECORD_ALIGNMENT;
    }
    return longest;
}

static void sift_down(struct fde_entry *heap, size_t size, size_t at)
{
    struct fde_entry sinking = heap[at];
    for (size_t child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
        if (child + 1 < size && heap[child + 1].code > heap[child].code)
            child++;
        if (heap[child].code <= sinking.code)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static void sort_entries(struct fde_entry *entries, size_t count)
{
    for (size_t at = count / 2; at-- > 0;)
        sift_down(entries, count, at);
    while (count-- > 1) {
        struct fde_entry largest = entries[0];
        entries[0] = entries[count];
        entries[count] = largest;
        sift_down(entries, count, 0);
    }
}

/* Threads that get here together each build an index, since none may wait.  The first one stays. */
static struct index *build_index(struct window *window, const struct image *image)
{
    uintptr_t start = 0;
    size_t count = find_chain(window, image, &start);
    size_t size = sizeof(struct index) + count * sizeof(struct fde_entry);
    struct index *index = count ? pages_new(size) : NULL;
    if (index) {
        index->count = count;
        walk_chain(window, image, &start, index->entries, count);
        sort_entries(index->entries, count);
    }
    struct index *winner = NULL;
    if (!atomic_compare_exchange_strong(&shared_index, &winner, index ? index : &empty_index) &&
        index)
        pages_free(index, size);
    return atomic_load(&shared_index);
}

bool eh_index_get(struct window *window, const struct image *executable, struct fde_table *table)
{
    struct index *index = atomic_load(&shared_index);
    if (!index)
        index = build_index(window, executable);
    *table = (struct fde_table){executable->header, (uintptr_t)index->entries, index->count};
    return index->count != 0;
}
