#include "reporter/input/perf_map.h"

#include "gmonfmt/base/sort.h"
#include "reporter/util/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Read a number and the blanks after it.  */
static bool read_number(char **at, uint64_t *number)
{
    if (!isxdigit((unsigned char)**at))
        return false;
    errno = 0;
    *number = strtoull(*at, at, 16);
    size_t blanks = strspn(*at, " \t");
    *at += blanks;
    return !errno && blanks;
}

static bool read_line(struct buffer *symbols, char *line)
{
    uint64_t start, size;
    if (!read_number(&line, &start) || !read_number(&line, &size) || !*line || start + size < start)
        return false;
    struct symbol symbol = {
        .address = start, .end = start + size, .name = line, .global = true, .function = true};
    if (size)
        buffer_append(symbols, &symbol, sizeof symbol);
    return true;
}

static void join_overlaps(struct symtab *table)
{
    table->symbols = (struct symbol *)table->store.data;
    for (size_t i = 0; i < table->store.size / sizeof *table->symbols; i++) {
        struct symbol next = table->symbols[i];
        struct symbol *last = table->count ? &table->symbols[table->count - 1] : NULL;
        if (!last || next.address >= last->end) {
            table->symbols[table->count++] = next;
            continue;
        }
        if (strcmp(last->name, next.name) != 0)
            last->name = "<reused code>";
        if (next.end > last->end)
            last->end = next.end;
    }
}

size_t perf_map_read(struct symtab *table, const uint8_t *text, size_t size)
{
    *table = (struct symtab){.source = SYMTAB_FULL};
    if (!size)
        return 0;
    buffer_append(&table->made_names, text, size);
    if (table->made_names.failed)
        out_of_memory();
    char *line = (char *)table->made_names.data, *end = line + size;
    size_t bad_line = 0;
    /* A last line with no end is still being written.  */
    char *newline;
    for (size_t number = 1; (newline = memchr(line, '\n', (size_t)(end - line))); number++) {
        *newline = '\0';
        if (newline != line && !read_line(&table->store, line) && !bad_line)
            bad_line = number;
        line = newline + 1;
    }
    if (!sort_by_key(&table->store, sizeof *table->symbols))
        out_of_memory();
    join_overlaps(table);
    return bad_line;
}
