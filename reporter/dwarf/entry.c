#include "reporter/dwarf/entry.h"

#include "reporter/dwarf/constants.h"

#include <stdlib.h>

enum {
    MAX_ABBREVIATION_BYTES = 4096
};

struct field {
    uint32_t form;
    enum attribute attribute;
    uint64_t constant; /* DW_FORM_implicit_const */
};

struct abbreviation {
    uint64_t code;
    uint32_t tag;
    bool has_children;
    size_t first_field, field_end;
};

void entry_reader_fini(struct entry_reader *reader)
{
    free(reader->abbreviations);
    free(reader->fields);
    map_fini(&reader->odd_codes);
}

static enum attribute attribute_of(uint64_t name)
{
    switch (name) {
    case DW_AT_name:
        return AT_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return AT_LINKAGE_NAME;
    case DW_AT_low_pc:
        return AT_LOW_PC;
    case DW_AT_high_pc:
        return AT_HIGH_PC;
    case DW_AT_ranges:
        return AT_RANGES;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
    case DW_AT_call_origin:
        return AT_ORIGIN;
    case DW_AT_decl_file:
        return AT_DECL_FILE;
    case DW_AT_decl_line:
        return AT_DECL_LINE;
    case DW_AT_call_file:
        return AT_CALL_FILE;
    case DW_AT_call_line:
        return AT_CALL_LINE;
    case DW_AT_stmt_list:
        return AT_STMT_LIST;
    case DW_AT_language:
        return AT_LANGUAGE;
    case DW_AT_comp_dir:
        return AT_COMP_DIR;
    case DW_AT_str_offsets_base:
        return AT_STR_OFFSETS_BASE;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        return AT_ADDR_BASE;
    case DW_AT_rnglists_base:
        return AT_RNGLISTS_BASE;
    case DW_AT_GNU_ranges_base:
        return AT_GNU_RANGES_BASE;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        return AT_DWO_NAME;
    case DW_AT_GNU_dwo_id:
        return AT_DWO_ID;
    case DW_AT_inline:
        return AT_INLINE;
    case DW_AT_external:
        return AT_EXTERNAL;
    case DW_AT_call_all_calls:
    case DW_AT_call_all_tail_calls:
    case DW_AT_GNU_all_call_sites:
    case DW_AT_GNU_all_tail_call_sites:
        return AT_ALL_TAIL_CALLS;
    case DW_AT_call_return_pc:
        return AT_RETURN_PC;
    case DW_AT_call_pc:
        return AT_CALL_PC;
    case DW_AT_type:
        return AT_TYPE;
    case DW_AT_location:
        return AT_LOCATION;
    case DW_AT_byte_size:
        return AT_BYTE_SIZE;
    case DW_AT_data_member_location:
        return AT_MEMBER_OFFSET;
    case DW_AT_upper_bound:
        return AT_UPPER_BOUND;
    case DW_AT_count:
        return AT_LENGTH;
    default:
        return AT_OTHER;
    }
}

static void read_fields(struct entry_reader *reader, struct cursor *c)
{
    for (;;) {
        uint64_t name = cursor_uleb(c);
        uint64_t form = cursor_uleb(c);
        if (!name && !form)
            return;
        uint64_t constant = form == DW_FORM_implicit_const ? (uint64_t)cursor_sleb(c) : 0;
        *APPEND(reader->fields, reader->field_count) =
            (struct field){(uint32_t)form, attribute_of(name), constant};
    }
}

/* The table's next abbreviation, or NULL.  */
static const struct abbreviation *read_abbreviation(struct entry_reader *reader)
{
    struct cursor c = sections_read(reader->sections, SECTION_ABBREV, reader->next_abbreviation,
                                    MAX_ABBREVIATION_BYTES);
    struct abbreviation found = {.code = cursor_uleb(&c), .first_field = reader->field_count};
    reader->next_abbreviation = UINT64_MAX;
    if (!found.code)
        return NULL;
    found.tag = (uint32_t)cursor_uleb(&c);
    found.has_children = cursor_u8(&c);
    read_fields(reader, &c);
    found.field_end = reader->field_count;
    size_t size = sizeof found + (found.field_end - found.first_field) * sizeof(struct field);
    if (!dwarf_context_spend(reader->sections->context, size) || c.failed || !found.tag)
        return NULL;
    reader->next_abbreviation = c.offset;
    struct abbreviation *added = APPEND(reader->abbreviations, reader->abbreviation_count);
    *added = found;
    if (found.code != reader->abbreviation_count)
        *map_at(&reader->odd_codes, found.code, 0) = (uint32_t)reader->abbreviation_count;
    return added;
}

static const struct abbreviation *find_abbreviation(struct entry_reader *reader, uint64_t code)
{
    if (code <= reader->abbreviation_count && reader->abbreviations[code - 1].code == code)
        return &reader->abbreviations[code - 1];
    uint32_t known = map_get(&reader->odd_codes, code, 0);
    if (known)
        return &reader->abbreviations[known - 1];
    const struct abbreviation *next = read_abbreviation(reader);
    while (next && next->code != code)
        next = read_abbreviation(reader);
    return next;
}

static bool read_values(struct entry_reader *reader, struct cursor *c,
                        const struct abbreviation *layout, struct entry *entry)
{
    if (!dwarf_context_spend(reader->sections->context, layout->field_end - layout->first_field))
        return false;
    entry->tag = layout->tag;
    entry->has_children = layout->has_children;
    for (size_t i = layout->first_field; i < layout->field_end; i++) {
        const struct field *field = &reader->fields[i];
        entry->present |= 1U << field->attribute;
        entry->values[field->attribute] =
            field->form == DW_FORM_implicit_const
                ? (struct value){.kind = VALUE_NUMBER, .number = field->constant}
                : form_read(c, field->form, &reader->encoding);
    }
    return true;
}

bool entry_read(struct entry_reader *reader, struct cursor *c, struct entry *entry)
{
    entry->offset = c->offset;
    entry->tag = entry->present = 0;
    entry->has_children = false;
    uint64_t code = cursor_uleb(c);
    const struct abbreviation *layout = code ? find_abbreviation(reader, code) : NULL;
    const char *problem = NULL;
    if (code && !layout)
        problem = "entry has no abbreviation";
    else if ((layout && !read_values(reader, c, layout, entry)) || c->failed ||
             !dwarf_context_spend(reader->sections->context, c->offset - entry->offset))
        problem = "entry is cut short or has an unknown form";
    return !problem || sections_fail(reader->sections, SECTION_INFO, entry->offset, problem);
}
