#include "reporter/util/diag.h"

#include "reporter/util/text.h"

#include <stdlib.h>

void diag(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = xvformat(format, arguments);
    va_end(arguments);

    char *safe = text_safe(message);
    fprintf(stderr, PROGRAM_NAME ": %s\n", safe);
    free(safe);
    free(message);
}
