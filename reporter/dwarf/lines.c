#include "reporter/dwarf/lines.h"

#include "reporter/dwarf/constants.h"
#include "reporter/dwarf/path.h"
#include "reporter/dwarf/spans.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPCODE = 255
};

struct line_file {
    const char *name;
    uint64_t directory;
    const char *path; /* made on first use */
};

struct file_list {
    struct line_file *items;
    size_t count;
};

struct line_row {
    uint64_t address;
    uint32_t file, line;
};

struct line_table {
    struct encoding encoding;
    uint8_t instruction_size, line_range, opcode_base;
    int line_base;
    const uint8_t *operand_counts;
    struct file_list directories, files;
    struct cursor program; /* what has not been run yet */
    struct line_row *rows;
    size_t row_count;
    struct spans sequences; /* the item is an index into SEQUENCE_ENDS */
    size_t *sequence_ends;  /* a sequence's rows begin where the one before ends */
    size_t sequence_count;
};

static void add_file(struct unit *unit, struct cursor *c, struct file_list *list,
                     struct line_file file)
{
    if (dwarf_context_spend(unit->file->sections.context, sizeof file))
        *APPEND(list->items, list->count) = file;
    else
        c->failed = true;
}

/* Before DWARF 5 both lists count from 1, and a file has its directory, time and size.  */
static void read_old_list(struct unit *unit, struct cursor *c, struct file_list *list,
                          bool of_files)
{
    add_file(unit, c, list, (struct line_file){0});
    for (const char *name; *(name = cursor_string(c));) {
        struct line_file file = {.name = name};
        if (of_files) {
            file.directory = cursor_uleb(c);
            cursor_uleb(c);
            cursor_uleb(c);
        }
        add_file(unit, c, list, file);
    }
}

static void read_list(struct unit *unit, struct cursor *c, struct file_list *list)
{
    struct {
        uint64_t content, form;
    } fields[UINT8_MAX];
    uint8_t field_count = cursor_u8(c);
    for (unsigned i = 0; i < field_count; i++) {
        fields[i].content = cursor_uleb(c);
        fields[i].form = cursor_uleb(c);
    }
    uint64_t count = cursor_uleb(c);
    if (count > cursor_left(c) ||
        !dwarf_context_spend(unit->file->sections.context, count * field_count))
        c->failed = true;
    while (count-- && !c->failed) {
        struct line_file file = {0};
        for (unsigned i = 0; i < field_count; i++) {
            struct value value = form_read(c, fields[i].form, &unit->lines->encoding);
            if (fields[i].content == DW_LNCT_path)
                file.name = unit_string(unit, value);
            else if (fields[i].content == DW_LNCT_directory_index)
                file.directory = value.number;
        }
        add_file(unit, c, list, file);
    }
}

static bool read_header(struct unit *unit, uint64_t offset)
{
    struct line_table *table = unit->lines;
    struct sections *sections = &unit->file->sections;
    struct encoding *encoding = &table->encoding;
    struct cursor program = sections_record(sections, SECTION_LINE, offset, &encoding->offset_size);
    encoding->version = cursor_u16(&program);
    encoding->address_size = unit->reader.encoding.address_size;
    if (!sections_check_version(sections, SECTION_LINE, offset, encoding->version) ||
        !dwarf_context_spend(sections->context, cursor_left(&program)))
        return false;
    if (encoding->version == 5)
        cursor_bytes(&program, 2); /* the sizes of addresses and segment selectors */
    struct cursor c = cursor_take(&program, cursor_uint(&program, encoding->offset_size));
    table->instruction_size = cursor_u8(&c);
    if (encoding->version >= 4)
        cursor_u8(&c); /* operations per instruction: 1 but for VLIW machines */
    cursor_u8(&c);     /* whether rows begin as statements */
    uint8_t line_base = cursor_u8(&c);
    table->line_base = line_base > INT8_MAX ? line_base - (UINT8_MAX + 1) : line_base;
    table->line_range = cursor_u8(&c);
    table->opcode_base = cursor_u8(&c);
    table->operand_counts = cursor_bytes(&c, (uint64_t)table->opcode_base - 1);
    if (encoding->version == 5) {
        read_list(unit, &c, &table->directories);
        read_list(unit, &c, &table->files);
    } else {
        read_old_list(unit, &c, &table->directories, false);
        read_old_list(unit, &c, &table->files, true);
    }
    dwarf_context_keep(sections->context, table->directories.items);
    dwarf_context_keep(sections->context, table->files.items);
    if (c.failed || !table->line_range)
        return false;
    table->program = program;
    return true;
}

/* Empty if UNIT has none, or a damaged one.  */
static struct line_table *table_of(struct unit *unit)
{
    if (unit->lines)
        return unit->lines;
    struct sections *sections = &unit->file->sections;
    struct value offset = entry_get(&unit->root, AT_STMT_LIST);
    unit->lines = dwarf_context_keep(sections->context, xcalloc(1, sizeof *unit->lines));
    if (offset.kind && !read_header(unit, offset.number)) {
        sections_fail(sections, SECTION_LINE, offset.number, "line table's header makes no sense");
        *unit->lines = (struct line_table){0};
    }
    return unit->lines;
}

static const char *make_path(struct unit *unit, const struct line_file *file)
{
    const struct file_list *directories = &unit->lines->directories;
    const char *directory =
        file->directory < directories->count ? directories->items[file->directory].name : NULL;
    /* In DWARF 5, directory 0 is the compiler's own, even where that is a relative path.  */
    const char *base = file->directory || !directory
                           ? unit_string(unit, entry_get(&unit->root, AT_COMP_DIR))
                           : NULL;
    char *path = path_join(base, directory, file->name);
    struct dwarf_context *context = unit->file->sections.context;
    const char *kept = dwarf_context_spend(context, strlen(path))
                           ? string_set_keep(&context->file_names, path)
                           : NULL;
    free(path);
    return kept;
}

const char *lines_file(struct unit *unit, uint64_t number)
{
    unit = unit->linked;
    struct line_table *table = table_of(unit);
    if (number >= table->files.count) {
        if (table->files.count)
            sections_fail(&unit->file->sections, SECTION_INFO, unit->offset,
                          "unit names a file that its line table lacks");
        return NULL;
    }
    struct line_file *file = &table->files.items[number];
    if (file->name) {
        file->path = make_path(unit, file);
        file->name = NULL;
    }
    return file->path;
}

/* The registers of the line program, and the sequence that it is making.  */
struct machine {
    struct line_table *table;
    struct sections *sections;
    struct line_row row;
    size_t first_row;
};

static void start_sequence(struct machine *machine)
{
    machine->row = (struct line_row){.file = 1, .line = 1};
    machine->first_row = machine->table->row_count;
}

/* Of several rows for one address the last counts; a row that only repeats a line is dropped.  */
static void emit_row(struct machine *machine)
{
    struct line_table *table = machine->table;
    const struct line_row *row = &machine->row;
    if (table->row_count > machine->first_row) {
        struct line_row *last = &table->rows[table->row_count - 1];
        if (last->address == row->address)
            *last = *row;
        if (last->file == row->file && last->line == row->line)
            return;
    }
    if (dwarf_context_spend(machine->sections->context, sizeof *row))
        *APPEND(table->rows, table->row_count) = *row;
    else
        table->program.failed = true;
}

static void end_sequence(struct machine *machine)
{
    struct line_table *table = machine->table;
    if (table->row_count > machine->first_row) {
        struct span span = {.low = table->rows[machine->first_row].address,
                            .high = machine->row.address,
                            .item = (uint32_t)table->sequence_count};
        *APPEND(table->sequence_ends, table->sequence_count) = table->row_count;
        if (sections_hold_code(machine->sections, span.low))
            spans_add(&table->sequences, machine->sections->context, span);
    }
    start_sequence(machine);
}

static void run_extended(struct machine *machine, struct cursor *c)
{
    struct cursor operation = cursor_take(c, cursor_uleb(c));
    uint8_t opcode = cursor_u8(&operation);
    if (opcode == DW_LNE_end_sequence)
        end_sequence(machine);
    else if (opcode == DW_LNE_set_address)
        machine->row.address = cursor_uint(&operation, (unsigned)cursor_left(&operation));
}

static void advance(struct machine *machine, uint64_t instructions)
{
    machine->row.address += instructions * machine->table->instruction_size;
}

static void run_operation(struct machine *machine, struct cursor *c)
{
    const struct line_table *table = machine->table;
    uint8_t opcode = cursor_u8(c);
    if (opcode >= table->opcode_base) {
        int special = opcode - table->opcode_base;
        advance(machine, (uint64_t)(special / table->line_range));
        machine->row.line += (uint32_t)(table->line_base + special % table->line_range);
        emit_row(machine);
        return;
    }
    switch (opcode) {
    case DW_LNS_extended:
        run_extended(machine, c);
        break;
    case DW_LNS_copy:
        emit_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, cursor_uleb(c));
        break;
    case DW_LNS_advance_line:
        machine->row.line += (uint32_t)cursor_sleb(c);
        break;
    case DW_LNS_set_file:
        machine->row.file = (uint32_t)cursor_uleb(c);
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (uint64_t)((MAX_OPCODE - table->opcode_base) / table->line_range));
        break;
    case DW_LNS_fixed_advance_pc:
        machine->row.address += cursor_u16(c);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            cursor_uleb(c);
    }
}

static void run_program(struct line_table *table, struct sections *sections)
{
    struct machine machine = {.table = table, .sections = sections};
    start_sequence(&machine);
    while (cursor_left(&table->program))
        run_operation(&machine, &table->program);
    if (table->program.failed || table->row_count > machine.first_row)
        sections_fail(sections, SECTION_LINE, table->program.offset, "line table is cut short");
    spans_seal(&table->sequences, sections->context);
    dwarf_context_keep(sections->context, table->rows);
    dwarf_context_keep(sections->context, table->sequence_ends);
}

struct dwarf_place lines_find(struct unit *unit, uint64_t address)
{
    unit = unit->linked;
    struct line_table *table = table_of(unit);
    if (cursor_left(&table->program))
        run_program(table, &unit->file->sections);
    const struct span *sequence =
        table->sequence_ends ? spans_find(&table->sequences, address) : NULL;
    if (!sequence)
        return (struct dwarf_place){0};
    size_t found = sequence->item ? table->sequence_ends[sequence->item - 1] : 0;
    for (size_t end = table->sequence_ends[sequence->item]; end - found > 1;) {
        size_t middle = found + (end - found) / 2;
        if (table->rows[middle].address <= address)
            found = middle;
        else
            end = middle;
    }
    return (struct dwarf_place){lines_file(unit, table->rows[found].file), table->rows[found].line};
}
