#include "runtime/sample/wait_sites.h"

#include "gmonfmt/base/pages.h"
#include "runtime/sample/off_cpu.h"
#include "runtime/unwind/port.h"

enum {
    /* These fill four pages.  */
    MOST_SITES = 64,
    MOST_MARKS = 28,
    /* A stack's pc is its return address less one, and less Thumb's mode bit.  */
    RETURN_DISTANCE = 2,
    LARGEST_STACK = 256 << 10
};

struct wait_site {
    struct known_wait wait;
    uintptr_t sp;
    uint32_t mark_count;
    /* Return addresses, innermost first.  Of a deep stack, they are evenly spread.  */
    struct mark {
        uint32_t offset; /* from SP */
        uint32_t low_bits;
    } marks[MOST_MARKS];
};

/* Move MARK on to the next word below END that returns to PC.  False if there is none.  */
static bool find_return(struct mark *mark, uintptr_t pc, uintptr_t sp, uintptr_t end,
                        struct window *memory)
{
    uintptr_t word;
    for (uintptr_t at = sp + mark->offset; at < end && window_word(memory, at, &word);
         at += sizeof word) {
        if (port_strip_signature(word) - pc <= RETURN_DISTANCE) {
            *mark = (struct mark){(uint32_t)(at - sp), (uint32_t)word};
            return true;
        }
    }
    return false;
}

static bool find_marks(struct wait_site *site, const struct stack *stack, struct window *memory)
{
    if (!stack->whole || stack->outermost_sp - site->sp > LARGEST_STACK)
        return false;
    size_t stride = stack->depth / MOST_MARKS + 1;
    struct mark mark = {0};
    for (size_t i = 1; i < stack->depth; i++) {
        if (find_return(&mark, stack->pcs[i], site->sp, stack->outermost_sp, memory)) {
            if (i % stride == 0)
                site->marks[site->mark_count++] = mark;
            mark.offset += (uint32_t)sizeof(uintptr_t);
        } else if (i > 1) { /* a leaf may have its own in a register */
            return false;
        }
    }
    return site->mark_count;
}

void wait_sites_note(struct wait_sites *sites, struct known_wait wait, const struct stack *stack,
                     uintptr_t sp, struct window *memory)
{
    if (!sites->items && !(sites->items = pages_new(MOST_SITES * sizeof *sites->items)))
        return;
    uint32_t i = 0;
    while (i < sites->count &&
           (sites->items[i].wait.stack_node != wait.stack_node || sites->items[i].sp != sp))
        i++;
    struct wait_site site = {.sp = sp};
    if (i < sites->count) {
        site = sites->items[i];
    } else if (!find_marks(&site, stack, memory)) {
        sites->has_gaps = true;
        return;
    } else if (sites->count < MOST_SITES) {
        sites->count++;
    } else {
        sites->has_gaps = true;
        i--;
    }
    for (; i > 0; i--)
        sites->items[i] = sites->items[i - 1];
    site.wait = wait;
    sites->items[0] = site;
}

static bool is_in_place(const struct wait_site *site, struct window *memory)
{
    for (const struct mark *it = site->marks; it < site->marks + site->mark_count; it++) {
        uintptr_t word;
        if (!window_word(memory, site->sp + it->offset, &word) || (uint32_t)word != it->low_bits)
            return false;
    }
    return true;
}

struct known_wait wait_sites_find(const struct wait_sites *sites)
{
    uint8_t bytes[READ_GRANULE];
    struct window memory = WINDOW_OVER(bytes);
    for (uint32_t i = 0; i < sites->count; i++)
        if (is_in_place(&sites->items[i], &memory))
            return sites->items[i].wait;
    return (struct known_wait){.node = sites->count && !sites->has_gaps ? OFF_CPU_UNKNOWN : 0};
}

void wait_sites_fini(struct wait_sites *sites)
{
    if (sites->items)
        pages_free(sites->items, MOST_SITES * sizeof *sites->items);
    *sites = (struct wait_sites){0};
}
