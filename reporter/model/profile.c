#include "reporter/model/profile.h"

#include "reporter/model/record.h"
#include "reporter/model/timeline.h"

#include <stdlib.h>

void profile_init(struct profile *profile, const char *executable)
{
    static const char *const names[FUNCTION_FIRST_REAL] = {
        [FUNCTION_ROOT] = "<root>", [FUNCTION_UNSAMPLED] = "<unsampled>", [FUNCTION_CUT] = "<cut>"};
    *profile = (struct profile){
        .bin_bytes = 1, .whole = {.label = "all", .name = "", .host = "", .start = "", .rank = -1}};
    profile->executable = string_set_keep(&profile->strings, executable);
    *APPEND(profile->objects, profile->object_count) = (struct object){.name = "", .path = ""};
    for (uint32_t i = 0; i < FUNCTION_FIRST_REAL; i++) {
        *APPEND(profile->functions, profile->function_count) =
            (struct function){.name = names[i], .symbol = names[i]};
        APPEND(profile->locations, profile->location_count)->function = i;
    }
}

static void part_fini(struct part *part)
{
    record_fini(&part->record);
    timeline_fini(&part->timeline);
}

void profile_fini(struct profile *profile)
{
    part_fini(&profile->whole);
    for (size_t i = 0; i < profile->process_count; i++)
        part_fini(&profile->processes[i]);
    for (size_t i = 0; i < profile->thread_count; i++)
        part_fini(&profile->threads[i]);
    for (size_t i = 0; i < profile->object_count; i++)
        free((void *)profile->objects[i].build_id);
    for (size_t i = 0; i < profile->function_count; i++)
        free(profile->functions[i].aliases);
    free(profile->processes);
    free(profile->threads);
    free(profile->objects);
    free(profile->functions);
    free(profile->locations);
    free(profile->locks);
    record_fini(&profile->idle.record);
    free(profile->line_marks);
    string_set_fini(&profile->notes);
    string_set_fini(&profile->strings);
}

void profile_note(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_set_take(&profile->notes, xvformat(format, arguments));
    va_end(arguments);
}

struct location profile_definition(const struct profile *profile, uint32_t function)
{
    const struct function *it = &profile->functions[function];
    return (struct location){function, it->line, it->file};
}

struct symspec_subject profile_subject(const struct profile *profile, uint32_t function)
{
    const struct function *it = &profile->functions[function];
    return (struct symspec_subject){it->symbol, it->name, it->file, it->line, it->aliases};
}

const char *profile_clock_name(const struct profile *profile)
{
    return profile->clock == COMPANION_CLOCK_WALL ? "wall-clock time" : "CPU time";
}

const char *profile_clock_key(const struct profile *profile)
{
    return profile->clock == COMPANION_CLOCK_WALL ? "wall" : "cpu";
}

/* The standard error, in seconds, of a COST that was measured by sampling.  */
static double sampling_error(const struct profile *profile, struct cost cost)
{
    /* A plain gmon.out's sample may be shared among functions, and is counted for one of them.  */
    if (!profile->has_stacks)
        return square_root(cost_seconds(cost) * profile->period_seconds);
    return cost.samples ? cost_seconds(cost) / square_root((double)cost.samples) : 0;
}

/* A part's whole time is known to within a sample, so the error of a share of it is binomial: it
   shrinks as the share nears the whole.  But very short threads are given their time by samples. */
double profile_variance(const struct profile *profile, const struct part *part, struct cost cost)
{
    const uint64_t short_part_samples = 10;
    double error = sampling_error(profile, cost), period = profile->period_seconds;
    double whole = cost_seconds(part->cost);
    double rest =
        part->cost.samples >= short_part_samples && whole > 0 ? 1 - cost_seconds(cost) / whole : 1;
    double variance = error * error;
    /* Unreliable time may all be in the wrong place.  */
    if (!part_is_reliable(part))
        variance += part->unreliable_seconds * part->unreliable_seconds;
    return (rest > 0 ? variance * rest : 0) + period * period;
}
