#include "reporter/dwarf/ranges.h"

#include "reporter/dwarf/constants.h"

enum {
    MAX_LIST_ENTRY_BYTES = 32
};

struct collector {
    struct unit *unit;
    struct sections *linked;
    struct spans *spans;
    struct span span;
    uint64_t base;
    bool base_discarded; /* offsets from it would land in other functions' code */
    bool ended;
};

static void add(struct collector *to, uint64_t low, uint64_t high)
{
    to->span.low = low;
    to->span.high = sections_hold_code(to->linked, low) ? high : low;
    if (!spans_add(to->spans, to->linked->context, to->span))
        to->ended = true;
}

static void add_offsets(struct collector *to, uint64_t low, uint64_t high)
{
    add(to, to->base + low, to->base + (to->base_discarded ? low : high));
}

static void set_base(struct collector *to, uint64_t base)
{
    to->base = base;
    to->base_discarded = !sections_hold_code(to->linked, base);
    to->ended = !dwarf_context_spend(to->linked->context, 1);
}

/* An entry of .debug_ranges, which DWARF 2 to 4 use.  */
static void read_pair(struct collector *to, struct cursor *c)
{
    uint64_t low = cursor_addr(c);
    uint64_t high = cursor_addr(c);
    if (!low && !high) {
        to->ended = true;
    } else if (low == (c->pointer_size == 8 ? UINT64_MAX : UINT32_MAX)) {
        set_base(to, high);
        /* Here linkers mark what they discard with 1, since 0 announces plain addresses.  */
        to->base_discarded &= high != 0;
    } else {
        add_offsets(to, low, high);
    }
}

static uint64_t indexed_address(struct collector *to, struct cursor *c)
{
    uint64_t address;
    struct value index = {.kind = VALUE_ADDRESS_INDEX, .number = cursor_uleb(c)};
    if (!unit_address(to->unit, index, &address))
        c->failed = true;
    return address;
}

/* An entry of .debug_rnglists.  */
static void read_list_entry(struct collector *to, struct cursor *c)
{
    uint64_t low;
    switch (cursor_u8(c)) {
    case DW_RLE_end_of_list:
        to->ended = true;
        break;
    case DW_RLE_base_addressx:
        set_base(to, indexed_address(to, c));
        break;
    case DW_RLE_base_address:
        set_base(to, cursor_addr(c));
        break;
    case DW_RLE_offset_pair:
        low = cursor_uleb(c);
        add_offsets(to, low, cursor_uleb(c));
        break;
    case DW_RLE_startx_endx:
        low = indexed_address(to, c);
        add(to, low, indexed_address(to, c));
        break;
    case DW_RLE_startx_length:
        low = indexed_address(to, c);
        add(to, low, low + cursor_uleb(c));
        break;
    case DW_RLE_start_end:
        low = cursor_addr(c);
        add(to, low, cursor_addr(c));
        break;
    case DW_RLE_start_length:
        low = cursor_addr(c);
        add(to, low, low + cursor_uleb(c));
        break;
    default:
        c->failed = true;
    }
}

static void read_list(struct collector *to, struct sections *sections, enum section_id id,
                      uint64_t offset)
{
    struct unit *linked = to->unit->linked;
    if (!unit_address(linked, entry_get(&linked->root, AT_LOW_PC), &to->base))
        to->base = 0;
    while (!to->ended) {
        struct cursor c = sections_read(sections, id, offset, MAX_LIST_ENTRY_BYTES);
        c.pointer_size = to->unit->reader.encoding.address_size;
        if (id == SECTION_RANGES)
            read_pair(to, &c);
        else
            read_list_entry(to, &c);
        if (c.failed) {
            sections_fail(sections, id, offset, "range list is cut short or makes no sense");
            return;
        }
        offset = c.offset;
    }
}

static void add_list(struct collector *to, struct value list)
{
    struct unit *unit = to->unit;
    struct sections *own = &unit->file->sections;
    unsigned size = unit->reader.encoding.offset_size;
    uint64_t offset = list.number;
    if (unit->reader.encoding.version < 5) {
        if (unit->linked != unit)
            offset += entry_get(&unit->linked->root, AT_GNU_RANGES_BASE).number;
        read_list(to, to->linked, SECTION_RANGES, offset);
    } else if (list.kind != VALUE_RANGES_INDEX) {
        read_list(to, own, SECTION_RNGLISTS, offset);
    } else if (sections_number(own, SECTION_RNGLISTS, unit->rnglists_base + list.number * size,
                               size, &offset)) {
        read_list(to, own, SECTION_RNGLISTS, unit->rnglists_base + offset);
    }
}

bool ranges_add(struct unit *unit, const struct entry *entry, struct spans *spans, size_t item,
                uint32_t depth)
{
    struct collector to = {unit, &unit->linked->file->sections, spans,
                           .span = {.item = (uint32_t)item, .depth = depth}};
    size_t count_before = spans->count;
    struct value list = entry_get(entry, AT_RANGES);
    struct value end = entry_get(entry, AT_HIGH_PC);
    uint64_t low, high;
    if (list.kind) {
        add_list(&to, list);
    } else if (unit_address(unit, entry_get(entry, AT_LOW_PC), &low)) {
        if (end.kind == VALUE_NUMBER)
            add(&to, low, low + end.number);
        else if (unit_address(unit, end, &high))
            add(&to, low, high);
    }
    return spans->count > count_before;
}
