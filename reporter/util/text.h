/* Users' text (symbols, paths, thread names), which may hold any bytes, made fit for output.  */
#ifndef REPORTER_TEXT_H
#define REPORTER_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The length of the well-formed UTF-8 character at TEXT, or 0.  TEXT is NUL-terminated.  */
size_t text_character_size(const char *text);

/* TEXT as one line of valid UTF-8, to be freed: control characters and stray bytes become \xNN.  */
char *text_safe(const char *text);

/* Write what text_safe would return.  */
void text_put(FILE *out, const char *text);

/* Write TEXT as text_put does, with each character of SPECIALS replaced by the string at the same
   place in REPLACEMENTS.  */
void text_put_replacing(FILE *out, const char *text, const char *specials,
                        const char *const *replacements);

/* Write TEXT as the content of an HTML or XML element.  */
void text_put_markup(FILE *out, const char *text);

/* Write TEXT as a JSON string, quotes included, that may also stand inside an HTML script element.
   Stray bytes become U+FFFD.  */
void text_put_json(FILE *out, const char *text);

/* TEXT as one word of a shell command; to be freed.  */
char *text_shell_word(const char *text);

/* The same for a PATH, which no program is to take for an option.  */
char *text_shell_path(const char *path);

/* What follows the last slash of PATH.  */
const char *text_base_name(const char *path);

/* The size of the byte order mark that TEXT begins with, or 0.  */
size_t text_mark_size(const char *text);

/* BYTES in hexadecimal, to be freed.  */
char *text_hex(const uint8_t *bytes, size_t size);

#endif
