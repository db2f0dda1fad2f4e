#include "reporter/dwarf/ledger.h"

#include <stdlib.h>

/* Reading all of a real file, compressed, takes under a quarter of this.  */
enum {
    BASE_ALLOWANCE = 16 << 20,
    ALLOWANCE_PER_BYTE = 256
};

void ledger_init(struct ledger *ledger, const char *path)
{
    *ledger = (struct ledger){.allowance = BASE_ALLOWANCE};
    ledger->path = string_set_keep(&ledger->file_names, path);
}

void ledger_fini(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->kept_count; i++)
        free(ledger->kept[i]);
    free(ledger->kept);
    free(ledger->warning);
    string_set_fini(&ledger->file_names);
}

void *ledger_keep(struct ledger *ledger, void *memory)
{
    if (memory)
        *APPEND(ledger->kept, ledger->kept_count) = memory;
    return memory;
}

void ledger_allow(struct ledger *ledger, uint64_t size)
{
    ledger->allowance += size * ALLOWANCE_PER_BYTE;
}

bool ledger_spend(struct ledger *ledger, uint64_t cost)
{
    if (cost <= ledger->allowance) {
        ledger->allowance -= cost;
        return true;
    }
    ledger_warn(ledger, ledger->path, "debug info expands to over %d times the file's size",
                ALLOWANCE_PER_BYTE);
    return false;
}

void ledger_warn(struct ledger *ledger, const char *path, const char *format, ...)
{
    if (ledger->warning)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *cause = xvformat(format, arguments);
    va_end(arguments);
    ledger->warning =
        xformat("%s: %s; lines and inlined functions may be missing or wrong", path, cause);
    free(cause);
}
