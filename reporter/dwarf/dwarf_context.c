#include "reporter/dwarf/dwarf_context.h"

#include <stdlib.h>

/* Reading all of a real file, even a compressed one, uses under a quarter of the allowance.  */
enum {
    BASE_ALLOWANCE = 16 << 20,
    ALLOWANCE_PER_BYTE = 256
};

void dwarf_context_init(struct dwarf_context *context, const char *path)
{
    *context = (struct dwarf_context){.allowance = BASE_ALLOWANCE};
    context->path = string_set_keep(&context->file_names, path);
}

void dwarf_context_fini(struct dwarf_context *context)
{
    for (size_t i = 0; i < context->kept_count; i++)
        free(context->kept[i]);
    free(context->kept);
    free(context->warning);
    string_set_fini(&context->file_names);
}

void *dwarf_context_keep(struct dwarf_context *context, void *memory)
{
    if (memory)
        *APPEND(context->kept, context->kept_count) = memory;
    return memory;
}

void dwarf_context_allow(struct dwarf_context *context, uint64_t size)
{
    context->allowance += size * ALLOWANCE_PER_BYTE;
}

bool dwarf_context_spend(struct dwarf_context *context, uint64_t cost)
{
    if (cost <= context->allowance) {
        context->allowance -= cost;
        return true;
    }
    dwarf_context_warn(context, context->path,
                       "debug info expands to over %d times the file's size", ALLOWANCE_PER_BYTE);
    return false;
}

void dwarf_context_warn(struct dwarf_context *context, const char *path, const char *format, ...)
{
    if (context->warning)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = xvformat(format, arguments);
    va_end(arguments);
    context->warning =
        xformat("%s: %s; lines and inlined functions may be missing or wrong", path, cause);
    free(cause);
}
