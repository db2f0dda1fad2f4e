#include "reporter/dwarf/form.h"

#include "reporter/dwarf/constants.h"

static struct value value_of(enum value_kind kind, uint64_t number)
{
    return (struct value){.kind = kind, .number = number};
}

static struct value skipped(struct cursor *c, uint64_t size)
{
    cursor_bytes(c, size);
    return value_of(VALUE_NONE, 0);
}

/* Only an expression that is a single address is of use.  */
static struct value read_expression(struct cursor *c, const struct encoding *encoding)
{
    struct cursor expression = cursor_take(c, cursor_uleb(c));
    uint8_t operation = cursor_u8(&expression);
    struct value value = {0};
    if (operation == DW_OP_addr)
        value = (struct value){.kind = VALUE_ADDRESS,
                               .number = cursor_uint(&expression, encoding->address_size)};
    else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index)
        value = (struct value){.kind = VALUE_ADDRESS_INDEX, .number = cursor_uleb(&expression)};
    return expression.failed || cursor_left(&expression) ? (struct value){0} : value;
}

struct value form_read(struct cursor *c, uint64_t form, const struct encoding *encoding)
{
    while (form == DW_FORM_indirect)
        form = cursor_uleb(c);
    switch (form) {
    case DW_FORM_data1:
    case DW_FORM_flag:
        return value_of(VALUE_NUMBER, cursor_u8(c));
    case DW_FORM_data2:
        return value_of(VALUE_NUMBER, cursor_u16(c));
    case DW_FORM_data4:
        return value_of(VALUE_NUMBER, cursor_u32(c));
    case DW_FORM_data8:
        return value_of(VALUE_NUMBER, cursor_u64(c));
    case DW_FORM_sdata:
        return value_of(VALUE_NUMBER, (uint64_t)cursor_sleb(c));
    case DW_FORM_udata:
    case DW_FORM_loclistx:
        return value_of(VALUE_NUMBER, cursor_uleb(c));
    case DW_FORM_sec_offset:
        return value_of(VALUE_NUMBER, cursor_uint(c, encoding->offset_size));
    case DW_FORM_flag_present:
        return value_of(VALUE_NUMBER, 1);
    case DW_FORM_rnglistx:
        return value_of(VALUE_RANGES_INDEX, cursor_uleb(c));

    case DW_FORM_addr:
        return value_of(VALUE_ADDRESS, cursor_uint(c, encoding->address_size));
    case DW_FORM_addrx:
    case DW_FORM_GNU_addr_index:
        return value_of(VALUE_ADDRESS_INDEX, cursor_uleb(c));
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
        return value_of(VALUE_ADDRESS_INDEX, cursor_uint(c, (unsigned)form - DW_FORM_addrx1 + 1));

    case DW_FORM_string:
        return (struct value){.kind = VALUE_STRING, .string = cursor_string(c)};
    case DW_FORM_strp:
        return value_of(VALUE_STRING_OFFSET, cursor_uint(c, encoding->offset_size));
    case DW_FORM_line_strp:
        return value_of(VALUE_LINE_STRING_OFFSET, cursor_uint(c, encoding->offset_size));
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return value_of(VALUE_SHARED_STRING_OFFSET, cursor_uint(c, encoding->offset_size));
    case DW_FORM_strx:
    case DW_FORM_GNU_str_index:
        return value_of(VALUE_STRING_INDEX, cursor_uleb(c));
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
        return value_of(VALUE_STRING_INDEX, cursor_uint(c, (unsigned)form - DW_FORM_strx1 + 1));

    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
        return value_of(VALUE_UNIT_REFERENCE, cursor_uint(c, 1U << (form - DW_FORM_ref1)));
    case DW_FORM_ref_udata:
        return value_of(VALUE_UNIT_REFERENCE, cursor_uleb(c));
    case DW_FORM_ref_addr:
        return value_of(VALUE_FILE_REFERENCE,
                        cursor_uint(c, encoding->version == 2 ? encoding->address_size
                                                              : encoding->offset_size));
    case DW_FORM_GNU_ref_alt:
        return value_of(VALUE_SHARED_REFERENCE, cursor_uint(c, encoding->offset_size));
    case DW_FORM_ref_sup4:
        return value_of(VALUE_SHARED_REFERENCE, cursor_u32(c));
    case DW_FORM_ref_sup8:
        return value_of(VALUE_SHARED_REFERENCE, cursor_u64(c));

    case DW_FORM_ref_sig8:
        return skipped(c, 8);
    case DW_FORM_data16:
        return skipped(c, 16);
    case DW_FORM_block1:
        return skipped(c, cursor_u8(c));
    case DW_FORM_block2:
        return skipped(c, cursor_u16(c));
    case DW_FORM_block4:
        return skipped(c, cursor_u32(c));
    case DW_FORM_block:
        return skipped(c, cursor_uleb(c));
    case DW_FORM_exprloc:
        return read_expression(c, encoding);
    default:
        c->failed = true;
        return value_of(VALUE_NONE, 0);
    }
}
