#include "gmonfmt/gmon/file_name.h"

#include <string.h>

bool file_name_is_sound(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')); at += 2)
        if (!at[1] || !strchr("prhe%", at[1]))
            return false;
    return true;
}

static const char *field_of(const struct file_name_fields *fields, char letter)
{
    switch (letter) {
    case 'p':
        return fields->pid;
    case 'r':
        return fields->rank;
    case 'h':
        return fields->host;
    default:
        return fields->executable;
    }
}

void file_name_expand(const char *pattern, const struct file_name_fields *fields,
                      file_name_sink *add, void *out)
{
    bool has_pid = false;
    bool has_rank = false;
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            add(out, at, 1);
        } else {
            const char *field = field_of(fields, *at);
            add(out, field, strlen(field));
            has_pid |= *at == 'p';
            has_rank |= *at == 'r';
        }
    }
    if (fields->needs_rank && !has_rank && !has_pid) {
        add(out, ".r", 2);
        add(out, fields->rank, strlen(fields->rank));
    }
    if (fields->needs_pid && !has_pid) {
        add(out, ".", 1);
        add(out, fields->pid, strlen(fields->pid));
    }
}
