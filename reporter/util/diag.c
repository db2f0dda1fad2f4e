#include "reporter/util/diag.h"

#include "reporter/util/text.h"

#include <stdlib.h>

static bool holding;
static struct string_set held;

void diag(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvformat(format, arguments);
    va_end(arguments);

    char *safe = text_safe(message);
    if (holding)
        string_set_add(&held, safe);
    else
        fprintf(stderr, PROGRAM_NAME ": %s\n", safe);
    free(safe);
    free(message);
}

void diag_hold(void)
{
    holding = true;
}

struct string_set diag_take_held(void)
{
    struct string_set messages = held;
    held = (struct string_set){0};
    holding = false;
    return messages;
}

void diag_release(void)
{
    struct string_set messages = diag_take_held();
    for (size_t i = 0; i < messages.count; i++)
        diag("%s", messages.items[i]);
    string_set_fini(&messages);
}
