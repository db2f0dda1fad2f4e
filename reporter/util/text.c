#include "reporter/util/text.h"

#include "reporter/util/alloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t text_character_size(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;

    size_t size = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[size] || code > 0x10ffff || surrogate ? 0 : size;
}

/* The length of the character at TEXT if a terminal would only show it, else 0.  */
static size_t printable_size(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    bool control = bytes[0] < 0x20 || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
    return control ? 0 : text_character_size(text);
}

char *text_safe(const char *text)
{
    enum {
        ESCAPE_SIZE = 4
    };
    size_t escapes = 0;
    for (const char *at = text; *at;) {
        size_t size = printable_size(at);
        escapes += size == 0;
        at += size ? size : 1;
    }

    char *safe = xcalloc(strlen(text) + escapes * ESCAPE_SIZE + 1, 1);
    for (char *end = safe; *text;) {
        size_t size = printable_size(text);
        if (size)
            memcpy(end, text, size);
        else
            snprintf(end, ESCAPE_SIZE + 1, "\\x%02x", (unsigned char)*text);
        end += size ? size : ESCAPE_SIZE;
        text += size ? size : 1;
    }
    return safe;
}

void text_put(FILE *out, const char *text)
{
    char *safe = text_safe(text);
    fputs(safe, out);
    free(safe);
}

void text_put_replacing(FILE *out, const char *text, const char *specials,
                        const char *const *replacements)
{
    char *safe = text_safe(text);
    for (const char *at = safe; *at;) {
        size_t plain = strcspn(at, specials);
        fwrite(at, 1, plain, out);
        at += plain;
        if (*at)
            fputs(replacements[strchr(specials, *at++) - specials], out);
    }
    free(safe);
}

void text_put_markup(FILE *out, const char *text)
{
    /* U+FFFE and U+FFFF are valid UTF-8 but not valid XML: they become U+FFFD.  */
    char *copy = xstrdup(text);
    for (char *at = copy; (at = strstr(at, "\xef\xbf")); at += 2)
        if (at[2] == '\xbe' || at[2] == '\xbf')
            at[2] = '\xbd';
    text_put_replacing(out, copy, "&<>", (const char *const[]){"&amp;", "&lt;", "&gt;"});
    free(copy);
}

void text_put_json(FILE *out, const char *text)
{
    putc('"', out);
    while (*text) {
        size_t size = text_character_size(text);
        /* "</" and "<!" could end a script element or change how it is parsed.  */
        bool markup = text[0] == '<' && (text[1] == '/' || text[1] == '!');
        if (size == 0)
            fputs("\\ufffd", out);
        else if (*text == '"' || *text == '\\')
            fprintf(out, "\\%c", *text);
        else if ((unsigned char)*text < 0x20 || *text == 0x7f || markup)
            fprintf(out, "\\u%04x", (unsigned char)*text);
        else
            fwrite(text, 1, size, out);
        text += size ? size : 1;
    }
    putc('"', out);
}

char *text_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+,:%";
    if (*text && !text[strspn(text, plain)])
        return xstrdup(text);
    char *inside = xcalloc(strlen(text) + 1, strlen("'\\''")), *end = inside;
    for (; *text; text++) {
        if (*text == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *text;
    }
    char *word = xformat("'%s'", inside);
    free(inside);
    return word;
}

char *text_shell_path(const char *path)
{
    char *plain = xformat("%s%s", *path == '-' || *path == '@' ? "./" : "", path);
    char *word = text_shell_word(plain);
    free(plain);
    return word;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t text_mark_size(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

char *text_hex(const uint8_t *bytes, size_t size)
{
    char *hex = xcalloc(size + 1, 2);
    for (size_t i = 0; i < size; i++)
        snprintf(hex + 2 * i, sizeof "ff", "%02x", bytes[i]);
    return hex;
}
