#include "reporter/load/jumps.h"

#include "gmonfmt/symbols/machine.h"

#include <stdlib.h>

static bool is_region(const struct symbol *symbol)
{
    return symbol && symbol->fragment == FRAGMENT_REGION;
}

void jumps_init(struct jumps *jumps, struct run *run, const struct companion_thread *thread)
{
    *jumps = (struct jumps){.run = run};
    for (size_t i = 0; i < thread->arc_count; i++) {
        const struct companion_arc *arc = &thread->arcs[i];
        if (!arc->site && place_object(arc->from) != place_object(arc->self) &&
            is_region(run_symbol(run, arc->self))) {
            *APPEND(jumps->entries, jumps->count) = arc;
            *map_at(&jumps->sites, arc->from - 1, 0) = 1;
        }
    }
}

void jumps_fini(struct jumps *jumps)
{
    free(jumps->entries);
    map_fini(&jumps->sites);
    map_fini(&jumps->answers);
}

static void note_found(void *found, uint64_t address)
{
    (void)address;
    *(bool *)found = true;
}

static bool scan_for(struct run *run, place_t region, const struct symbol *target)
{
    const struct symbol *source = run_symbol(run, region);
    const struct elf_file *elf = &run_module(run, region)->file.elf;
    uint64_t size = source->end - source->address;
    struct machine_code code = {elf, machine_got(elf), source->address,
                                elf_bytes_at(elf, source->address, size), (size_t)size};
    bool found = false;
    if (code.bytes)
        machine_references(
            &code, &(struct machine_search){target->address, target->address, note_found, &found});
    return found;
}

static bool refers_to(struct jumps *jumps, place_t region, place_t callee)
{
    enum {
        NO = 1,
        YES
    };
    const struct symbol *target = run_symbol(jumps->run, callee);
    if (!target || place_object(region) != place_object(callee))
        return false;
    uint32_t *answer = map_at(&jumps->answers, region, target->address);
    if (!*answer)
        *answer = scan_for(jumps->run, region, target) ? YES : NO;
    return *answer == YES;
}

place_t jumps_find_region(struct jumps *jumps, place_t caller, place_t callee)
{
    if (!map_get(&jumps->sites, caller, 0) || is_region(run_symbol(jumps->run, callee)))
        return 0;
    place_t any = 0, referring = 0;
    size_t count = 0, referring_count = 0;
    for (size_t i = 0; i < jumps->count; i++) {
        const struct companion_arc *arc = jumps->entries[i];
        if (arc->from - 1 != caller)
            continue;
        any = arc->self;
        count++;
        if (refers_to(jumps, arc->self, callee)) {
            referring = arc->self;
            referring_count++;
        }
    }
    if (count == 1 || referring_count == 1)
        return count == 1 ? any : referring;
    profile_note(jumps->run->loader->profile,
                 "some OpenMP regions end in a jump and leave no frame, so their functions' total "
                 "times are too low; compile with -fno-optimize-sibling-calls");
    return 0;
}
