#include "reporter/model/near_names.h"

#include "gmonfmt/base/number.h"
#include "reporter/util/cxx_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMES = 3,
    LONGEST_WORD = 128,
    SHORTEST_PART = 3,
    MOST_SLIPS = 3,
    FAR = 1 << 20
};

/* The nearest first.  */
struct suggestions {
    const char *typed;
    struct suggestion {
        char *name;
        size_t distance;
    } items[MOST_NAMES + 1];
    size_t count;
};

/* How many letters must be added, dropped, changed or swapped with the next to turn TYPED into
   NAME, whatever their case; FAR if that is too many for a slip.  */
static size_t slips(const char *typed, const char *name)
{
    size_t length = strlen(typed), name_length = strlen(name);
    size_t most = (size_t)least((length + 1) / 4, MOST_SLIPS);
    if (length > LONGEST_WORD || name_length > length + most || length > name_length + most)
        return FAR;
    size_t rows[3][LONGEST_WORD + 1];
    for (size_t i = 0; i <= name_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t k = 0; k <= length; k++) {
            row[k] = i + k;
            if (!i || !k)
                continue;
            bool same = tolower((unsigned char)name[i - 1]) == tolower((unsigned char)typed[k - 1]);
            row[k] = (size_t)least(above[k - 1] + !same, least(above[k], row[k - 1]) + 1);
            if (i > 1 && k > 1 && name[i - 1] == typed[k - 2] && name[i - 2] == typed[k - 1])
                row[k] = (size_t)least(row[k], two_above[k - 2] + 1);
        }
    }
    return rows[name_length % 3][length] <= most ? rows[name_length % 3][length] : FAR;
}

static const char *without_scope(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* A slip is nearer than a name that merely holds what was typed.  */
static size_t distance(const char *typed, const char *name)
{
    size_t count =
        (size_t)least(slips(typed, name), slips(without_scope(typed), without_scope(name)) + 1);
    if (count < FAR || strlen(typed) < SHORTEST_PART || !strcasestr(name, typed))
        return count;
    return MOST_SLIPS + 1 + strlen(name) - strlen(typed);
}

static void consider(struct suggestions *found, const char *name)
{
    if (strncmp(name, "_Z", 2) == 0 || strstr(name, " | "))
        return;
    char *bare = cxx_name_bare(name);
    struct suggestion new = {bare, distance(found->typed, bare)};
    /* The bare name of a lambda lacks the parameters of the function around it.  */
    if (new.distance < FAR && !cxx_name_matches(bare, name)) {
        new.name = xstrdup(name);
        new.distance += strlen(name);
        free(bare);
    }
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->items[i].name, new.name) == 0)
            new.distance = FAR;
    if (new.distance >= FAR) {
        free(new.name);
        return;
    }
    size_t at = found->count++;
    for (; at && found->items[at - 1].distance > new.distance; at--)
        found->items[at] = found->items[at - 1];
    found->items[at] = new;
    if (found->count > MOST_NAMES)
        free(found->items[--found->count].name);
}

char *near_names(const struct profile *profile, const char *typed)
{
    char *bare = cxx_name_bare(typed);
    struct suggestions found = {.typed = bare};
    for (size_t i = FUNCTION_FIRST_REAL; i < profile->function_count; i++) {
        const struct function *function = &profile->functions[i];
        consider(&found, function->name);
        for (const char **alias = function->aliases; alias && *alias; alias++)
            if (**alias != '_')
                consider(&found, *alias);
    }
    char *text = NULL;
    for (size_t i = 0; i < found.count; i++) {
        bool is_last = i + 1 == found.count;
        const char *joint = !i ? "; did you mean " : is_last ? " or " : ", ";
        char *longer =
            xformat("%s%s'%s'%s", text ? text : "", joint, found.items[i].name, is_last ? "?" : "");
        free(text);
        free(found.items[i].name);
        text = longer;
    }
    free(bare);
    return text;
}
