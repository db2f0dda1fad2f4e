#include "reporter/options/arguments.h"

#include "reporter/util/diag.h"
#include "reporter/util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_NESTING = 16,
    MOST_FILES = 1000
};

struct expansion {
    struct arguments *arguments;
    unsigned depth, files;
};

static bool add_word(struct expansion *expansion, const char *word);

/* Cut the next word out of *TEXT, in place, taking away its quotes and backslashes.  Returns NULL
   at the end.  *QUOTE is then the quotation mark that was never closed, if any.  */
static char *next_word(char **text, char *quote)
{
    char *from = *text;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;

    char *word = from, *to = from;
    for (; *from && (*quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == *quote)
            *quote = '\0';
        else if (!*quote && (*from == '\'' || *from == '"'))
            *quote = *from;
        else
            *to++ = *from;
    }
    *text = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static bool add_text(struct expansion *expansion, char *text, const char *path)
{
    text += text_mark_size(text);
    char quote = '\0';
    for (const char *word; (word = next_word(&text, &quote));)
        if (!add_word(expansion, word))
            return false;
    return !quote || diag_fail("%s: a %c is never closed", path, quote);
}

static bool add_file(struct expansion *expansion, FILE *in, const char *path)
{
    if (expansion->depth == DEEPEST_NESTING || ++expansion->files > MOST_FILES)
        return diag_fail("%s: too many @files within one another; does one name itself?", path);
    char *text = NULL;
    size_t room = 0;
    ssize_t size = getdelim(&text, &room, '\0', in);
    bool ok = true;
    expansion->depth++;
    if (size < 0 && !feof(in))
        ok = diag_fail("%s: %s", path, strerror(errno));
    else if (size > 0 && !text[size - 1])
        ok = diag_fail("%s: holds a NUL byte; an @file must be plain text", path);
    else if (size > 0)
        ok = add_text(expansion, text, path);
    expansion->depth--;
    free(text);
    return ok;
}

static bool add_word(struct expansion *expansion, const char *word)
{
    FILE *in = word[0] == '@' ? fopen(word + 1, "r") : NULL;
    if (in) {
        bool ok = add_file(expansion, in, word + 1);
        fclose(in);
        return ok;
    }
    if (word[0] == '@' && errno != ENOENT)
        return diag_fail("%s: %s", word + 1, strerror(errno));
    *APPEND(expansion->arguments->items, expansion->arguments->count) = xstrdup(word);
    return true;
}

static int find(int argc, char **argv, const char *word)
{
    int at = 1;
    while (at < argc && strcmp(argv[at], word) != 0)
        at++;
    return at;
}

bool arguments_init(struct arguments *arguments, int argc, char **argv)
{
    *arguments = (struct arguments){0};
    struct expansion expansion = {.arguments = arguments};
    int end = find(argc, argv, "--");
    if (end == argc)
        end = find(argc, argv, "--run");

    *APPEND(arguments->items, arguments->count) = xstrdup(PROGRAM_NAME);
    for (int i = 1; i < argc; i++) {
        if (i >= end)
            *APPEND(arguments->items, arguments->count) = xstrdup(argv[i]);
        else if (!add_word(&expansion, argv[i]))
            return false;
    }
    arguments->items = array_grow(arguments->items, arguments->count, sizeof *arguments->items);
    return true;
}

void arguments_fini(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        free(arguments->items[i]);
    free(arguments->items);
}
