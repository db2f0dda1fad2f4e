/* gcc's -static links have no .eh_frame_hdr, and section headers are not loaded.  So .eh_frame is
   recognised among the constants: a chain of records that describe the executable's own code.  */
#include "gmonfmt/base/pages.h"
#include "gmonfmt/base/sort.h"
#include "runtime/unwind/eh_frame.h"

#include <string.h>

enum {
    RECORD_ALIGNMENT = 4
};

static const struct buffer *_Atomic shared_index; /* struct fde_entry */

/* Count the entries in the chain that starts at AT, and add a sort key for each to KEYS unless
   that is NULL.  */
static size_t walk_chain(struct window *window, const struct image *image, uintptr_t *at,
                         struct buffer *keys)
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
                uint64_t key =
                    (uint64_t)(fde.code.low - image->header) << 32 | (*at - image->header);
                if (keys)
                    buffer_append(keys, &key, sizeof key);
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
        size_t count = walk_chain(window, image, &end, NULL);
        if (count > longest) {
            longest = count;
            *start = at;
        }
        if (count)
            at = end - RECORD_ALIGNMENT;
    }
    return longest;
}

/* Threads that get here together each build an index, since none may wait.  The first one stays. */
static const struct buffer *build_index(struct window *window, const struct image *image)
{
    static const struct buffer empty;
    struct buffer entries = {0};
    uintptr_t start = 0;
    if (find_chain(window, image, &start))
        walk_chain(window, image, &start, &entries);
    struct buffer *index = NULL;
    if (entries.size && sort_by_key(&entries, sizeof(uint64_t)))
        index = pages_new(sizeof *index);
    if (index) {
        for (size_t at = 0; at < entries.size; at += sizeof(uint64_t)) {
            uint64_t key;
            memcpy(&key, entries.data + at, sizeof key);
            struct fde_entry entry = {(int32_t)(key >> 32), (int32_t)key};
            memcpy(entries.data + at, &entry, sizeof entry);
        }
        *index = entries;
    }
    const struct buffer *winner = NULL;
    if (!atomic_compare_exchange_strong(&shared_index, &winner, index ? index : &empty) || !index) {
        buffer_fini(&entries);
        if (index)
            pages_free(index, sizeof *index);
    }
    return atomic_load(&shared_index);
}

bool eh_index_get(struct window *window, const struct image *executable, struct fde_table *table)
{
    const struct buffer *index = atomic_load(&shared_index);
    if (!index)
        index = build_index(window, executable);
    *table = (struct fde_table){executable->header, (uintptr_t)index->data,
                                index->size / sizeof(struct fde_entry)};
    return table->count != 0;
}
