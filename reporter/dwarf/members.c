#include "reporter/dwarf/members.h"

#include "reporter/dwarf/constants.h"
#include "reporter/dwarf/walk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_STEPS = 32, /* from a type to another */
    MAX_DIMENSIONS = 8
};

struct static_variable {
    struct unit *unit;
    uint64_t offset;
};

/* An entry, if UNIT is not NULL.  */
struct node {
    struct unit *unit;
    struct entry entry;
};

void members_add_unit(struct members *members, struct unit *unit)
{
    struct walk walk;
    for (walk_init(&walk, unit, unit->root.offset); walk_advance(&walk);) {
        struct value location = entry_get(&walk.entry, AT_LOCATION);
        uint64_t address;
        if (walk.entry.tag != DW_TAG_variable ||
            (location.kind != VALUE_ADDRESS && location.kind != VALUE_ADDRESS_INDEX) ||
            !unit_address(unit, location, &address) ||
            !dwarf_context_spend(unit->file->sections.context, sizeof *members->variables))
            continue;
        *APPEND(members->variables, members->count) =
            (struct static_variable){unit, walk.entry.offset};
        *map_at(&members->index, address, 0) = (uint32_t)members->count;
    }
}

static bool follow(struct node *node, enum attribute attribute)
{
    struct value reference = entry_get(&node->entry, attribute);
    node->unit = reference.kind ? unit_follow(node->unit, reference, &node->entry) : NULL;
    return node->unit;
}

static bool is_alias(uint32_t tag)
{
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_atomic_type;
}

/* Go from NODE to its type, past typedefs and qualifiers.  A definition may leave the type to its
   declaration.  */
static bool go_to_type(struct node *node)
{
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        bool has_type = entry_get(&node->entry, AT_TYPE).kind;
        if (!follow(node, has_type ? AT_TYPE : AT_ORIGIN))
            return false;
        if (has_type && !is_alias(node->entry.tag))
            return true;
    }
    return false;
}

/* Store the lengths of ARRAY's dimensions, 0 where unknown, and return how many it has.  */
static size_t read_dimensions(const struct node *array, uint64_t lengths[MAX_DIMENSIONS])
{
    size_t count = 0;
    struct walk walk;
    for (walk_init(&walk, array->unit, array->entry.offset); walk_advance(&walk);) {
        if (walk.depth != 1 || walk.entry.tag != DW_TAG_subrange_type)
            continue;
        if (count == MAX_DIMENSIONS)
            return 0;
        struct value last = entry_get(&walk.entry, AT_UPPER_BOUND);
        struct value length = entry_get(&walk.entry, AT_LENGTH);
        lengths[count++] = length.kind == VALUE_NUMBER ? length.number
                           : last.kind == VALUE_NUMBER ? last.number + 1
                                                       : 0;
    }
    return count;
}

/* 0 if unknown.  */
static uint64_t size_of(struct node type)
{
    uint64_t elements = 1;
    for (int steps = 0; type.entry.tag == DW_TAG_array_type; steps++) {
        uint64_t lengths[MAX_DIMENSIONS];
        size_t count = read_dimensions(&type, lengths);
        if (steps == MAX_STEPS || !count || !go_to_type(&type))
            return 0;
        while (count)
            elements *= lengths[--count];
    }
    struct value size = entry_get(&type.entry, AT_BYTE_SIZE);
    return size.kind == VALUE_NUMBER ? elements * size.number : 0;
}

static void extend(char **path, char *step)
{
    char *longer = xformat("%s%s", *path, step);
    free(*path);
    free(step);
    *path = longer;
}

static bool enter_array(struct node *type, uint64_t *offset, char **path)
{
    uint64_t lengths[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
    size_t count = read_dimensions(type, lengths);
    if (!count || !go_to_type(type))
        return false;
    uint64_t stride = size_of(*type);
    for (size_t i = count; i-- > 0; stride *= lengths[i]) {
        if (!stride)
            return false;
        strides[i] = stride;
    }
    for (size_t i = 0; i < count; i++) {
        extend(path, xformat("[%" PRIu64 "]", *offset / strides[i]));
        *offset %= strides[i];
    }
    return true;
}

/* The inside of a library's lock means nothing to its user.  */
static bool is_reserved(const char *name)
{
    return name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
}

static bool enter_structure(struct node *type, uint64_t *offset, char **path)
{
    struct node member = {0};
    uint64_t start = 0;
    struct walk walk;
    for (walk_init(&walk, type->unit, type->entry.offset); walk_advance(&walk);) {
        struct value at = entry_get(&walk.entry, AT_MEMBER_OFFSET);
        if (walk.depth == 1 && at.kind == VALUE_NUMBER && at.number <= *offset &&
            at.number >= start) {
            member = (struct node){type->unit, walk.entry};
            start = at.number;
        }
    }
    if (!member.unit)
        return false;
    /* A base class or an anonymous structure has no name.  */
    const char *name = unit_string(member.unit, entry_get(&member.entry, AT_NAME));
    if ((name && is_reserved(name)) || !go_to_type(&member) || *offset - start >= size_of(member))
        return false;
    if (name)
        extend(path, xformat(".%s", name));
    *offset -= start;
    *type = member;
    return true;
}

static bool enter(struct node *type, uint64_t *offset, char **path)
{
    uint32_t tag = type->entry.tag;
    if (tag == DW_TAG_array_type)
        return enter_array(type, offset, path);
    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
           enter_structure(type, offset, path);
}

char *members_path(const struct members *members, uint64_t address, uint64_t offset)
{
    char *path = xstrdup("");
    uint32_t number = map_get(&members->index, address, 0);
    struct node type = {0};
    if (number) {
        struct static_variable variable = members->variables[number - 1];
        type.unit =
            unit_follow(variable.unit, unit_reference(variable.unit, variable.offset), &type.entry);
    }
    if (type.unit && go_to_type(&type))
        for (int steps = 0; steps < MAX_STEPS && enter(&type, &offset, &path); steps++)
            continue;
    if (offset)
        extend(&path, xformat("+0x%" PRIx64, offset));
    return path;
}

void members_fini(struct members *members)
{
    free(members->variables);
    map_fini(&members->index);
}
