#include "reporter/input/listing.h"

#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t";

/* Parse "ADDRESS TYPE NAME", ending NAME in place.  */
static bool parse_symbol(char *text, struct listed_symbol *symbol)
{
    text += strspn(text, blanks);
    char *end;
    symbol->address = strtoull(text, &end, 16);
    char *type = end + strspn(end, blanks);
    if (!isxdigit((unsigned char)*text) || type == end || !*type)
        return false;
    char *name = type + 1 + strspn(type + 1, blanks);
    if (name == type + 1 || !*name)
        return false;
    name[strcspn(name, blanks)] = '\0';
    symbol->type = *type;
    symbol->name = name;
    return true;
}

static void parse_line(struct symbol_listing *listing, char *line)
{
    struct listed_symbol symbol = {0};
    if (!parse_symbol(line, &symbol)) {
        /* A member of an archive is "ARCHIVE:MEMBER:"; the archive is what a linker is given.  */
        char *colon = strchr(line, ':');
        if (!colon || !parse_symbol(strrchr(line, ':') + 1, &symbol))
            return;
        *colon = '\0';
        symbol.file = string_set_keep(&listing->strings, line);
    }
    symbol.name = string_set_keep(&listing->strings, symbol.name);
    *APPEND(listing->symbols, listing->count) = symbol;
}

void symbol_listing_read(struct symbol_listing *listing, FILE *in)
{
    char *text = NULL;
    size_t size = 0;
    while (getline(&text, &size, in) >= 0)
        for (char *rest = text + text_mark_size(text); rest;)
            parse_line(listing, strsep(&rest, "\r\n"));
    free(text);
}

bool symbol_listing_init(struct symbol_listing *listing, const char *path)
{
    *listing = (struct symbol_listing){0};
    FILE *in = fopen(path, "r");
    if (!in)
        return diag_fail("%s: %s", path, strerror(errno));
    symbol_listing_read(listing, in);
    int error = feof(in) ? 0 : errno;
    fclose(in);
    if (error)
        return diag_fail("%s: %s", path, strerror(error));
    return listing->count || diag_fail("%s: no line of the form \"ADDRESS TYPE NAME\"", path);
}

void symbol_listing_fini(struct symbol_listing *listing)
{
    free(listing->symbols);
    string_set_fini(&listing->strings);
}
