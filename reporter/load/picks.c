#include "reporter/load/picks.h"

#include "reporter/util/diag.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void picks_init(struct picks *picks, const struct options *options)
{
    *picks = (struct picks){.options = options,
                            .is_met = xcalloc(options->threads.count, sizeof(bool)),
                            .is_role = xcalloc(options->threads.count, sizeof(bool))};
}

void picks_fini(struct picks *picks)
{
    free(picks->is_met);
    free(picks->is_role);
    free(picks->roles);
}

static bool matches(const char *pick, const char *name)
{
    return strcmp(pick, name) == 0 || fnmatch(pick, name, 0) == 0;
}

/* An ID asks for one thread, and "*" for each of them.  */
static bool names_pool(const char *pick)
{
    return pick[strspn(pick, "0123456789")] && strcmp(pick, "*") != 0;
}

bool picks_need_survey(const struct picks *picks)
{
    for (size_t i = 0; i < picks->options->threads.count; i++)
        if (names_pool(picks->options->threads.items[i]))
            return true;
    return false;
}

void picks_survey(struct picks *picks, const struct profile *all, struct profile *profile)
{
    const struct words *words = &picks->options->threads;
    for (size_t i = 0; i < words->count; i++)
        picks->is_role[i] = true;
    for (const struct part *it = all->threads; it < all->threads + all->thread_count; it++) {
        while (picks->role_count <= it->serial)
            APPEND(picks->roles, picks->role_count)->name = "";
        picks->roles[it->serial] = it->role;
        picks->roles[it->serial].name = string_set_keep(&profile->strings, it->role.name);
        for (size_t i = 0; i < words->count; i++)
            picks->is_role[i] &= !matches(words->items[i], it->name);
    }
}

/* Whether the --thread with this INDEX takes the thread with NAME and SERIAL, by name or role.  */
static bool takes(const struct picks *picks, size_t index, const char *name, uint32_t serial)
{
    bool by_role = picks->is_role[index] && serial < picks->role_count;
    return matches(picks->options->threads.items[index],
                   by_role ? picks->roles[serial].name : name);
}

bool picks_take(struct picks *picks, const struct companion_thread *thread)
{
    const struct words *words = &picks->options->threads;
    bool taken = !words->count;
    char id[sizeof "4294967295"];
    snprintf(id, sizeof id, "%" PRIu32, thread->tid);
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], id) == 0 ||
            takes(picks, i, thread->name, picks->threads_read - 1))
            taken = picks->is_met[i] = true;
    return taken;
}

bool picks_finish(const struct picks *picks, struct profile *profile)
{
    const struct words *words = &picks->options->threads;
    for (size_t i = 0; i < words->count; i++)
        if (!picks->is_met[i])
            return diag_fail(
                "--thread: no thread%s has the ID or name '%s'; --per-thread lists them",
                profile->is_stretch ? " of this stretch" : "", words->items[i]);
    for (struct part *it = profile->threads; it < profile->threads + profile->thread_count; it++) {
        if (it->serial < picks->role_count) {
            it->role.name = picks->roles[it->serial].name;
            it->role.hides_behind_start = picks->roles[it->serial].hides_behind_start;
        }
        for (size_t i = 0; i < words->count && !picks->options->one_by_one; i++)
            it->is_pooled |= names_pool(words->items[i]) && takes(picks, i, it->name, it->serial);
    }
    return true;
}
