/* Paths and messages without stdio.  Everything here is async-signal-safe.  */
#ifndef RUNTIME_BASE_TEXT_H
#define RUNTIME_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A string that is built up in a fixed space.  */
struct text {
    char *string;
    size_t size;
    size_t length;
    bool overflowed;
};

/* An empty text that lasts until the end of the enclosing block.  */
#define TEXT_OF_SIZE(bytes) ((struct text){.string = (char[bytes]){0}, .size = (bytes)})

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t size);
void text_add_number(struct text *text, uint64_t number);

/* Read digits in BASE, 10 or 16, and move *STRING past them.  False if there are none, or too
   many.  */
bool text_parse_number(const char **string, unsigned base, uint64_t *number);

/* What follows the first WORD in STRING, or "" if there is none.  */
const char *text_after(const char *string, const char *word);

/* What follows the last slash.  */
const char *text_base_name(const char *path);

/* strerror for the failures that the runtime meets.  */
const char *text_of_error(long error);

#endif
