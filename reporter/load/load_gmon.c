/* A gmon.out on its own: no threads, stacks or libraries, and samples in bins of several bytes.  */
#include "gmonfmt/gmon/gmon.h"
#include "gmonfmt/symbols/fragment.h"
#include "reporter/load/loader.h"
#include "reporter/util/diag.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BIN_UNIT = 2 /* bytes */
};

static const char remedy[] = "run the program again, or name the executable that wrote it";
static const char clock_doubt[] = " (times include waiting if MCOUNTMT_CLOCK was wall)";

struct reading {
    struct loader *loader;
    struct module *module;
    struct part *process;
    struct record *record;
    const char *path;
    uint64_t arcs, stray_arcs;
    bool has_histogram;
};

/* libc's own hooks, which a static program holds, and the bucket for ours.  */
static bool is_hook(const struct symbol *symbol)
{
    static const char *const hooks[] = {
        "mcount",          "_mcount",           "__mcount",           "__fentry__",
        "__gnu_mcount_nc", "__mcount_internal", "__mcountmt_overhead"};
    for (size_t i = 0; symbol && i < COUNT_OF(hooks); i++)
        if (strcmp(symbol->name, hooks[i]) == 0)
            return true;
    return false;
}

static void charge(struct reading *reading, uint64_t address, struct cost cost)
{
    struct spot spot = resolve_spot(&reading->loader->resolver, reading->module, address);
    if (!spot.count || is_hook(spot.symbol)) {
        cost_add(&reading->process->overhead, cost);
        return;
    }
    record_charge(reading->record, loader_descend(reading->record, 0, spot), cost);
    cost_add(&reading->process->cost, cost);
}

/* The index of the first of TABLE's symbols that ends after ADDRESS.  */
static size_t first_reaching(const struct symtab *table, uint64_t address)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->symbols[middle].end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static double overlap(const struct symbol *symbol, uint64_t low, uint64_t high)
{
    uint64_t start = symbol->address > low ? symbol->address : low;
    uint64_t end = symbol->end < high ? symbol->end : high;
    return end > start ? (double)(end - start) : 0;
}

/* The functions in a bin share its time by their bytes.  Padding never runs, and gets none.  */
static void add_bin(struct reading *reading, uint64_t low, uint64_t high, struct cost cost)
{
    const struct symtab *table = &reading->module->symtab;
    size_t first = first_reaching(table, low), end = first, largest = first;
    double bytes = 0;
    for (; end < table->count && table->symbols[end].address < high; end++) {
        bytes += overlap(&table->symbols[end], low, high);
        if (overlap(&table->symbols[end], low, high) > overlap(&table->symbols[largest], low, high))
            largest = end;
    }
    /* The bounds of a bin may have been rounded, so one that seems to end with the padding before a
       function holds that function's entry.  */
    bool at_entry = end < table->count && table->symbols[end].address - high < BIN_UNIT;
    if (bytes == 0)
        charge(reading, at_entry ? table->symbols[end].address : low, cost);
    for (size_t i = first; bytes > 0 && i < end; i++) {
        const struct symbol *symbol = &table->symbols[i];
        charge(reading, symbol->address > low ? symbol->address : low,
               (struct cost){.running = cost.running * overlap(symbol, low, high) / bytes,
                             .samples = i == largest ? cost.samples : 0});
    }
}

/* glibc's histogram spans just the executable's code, which is the only sign that a gmon.out gives
   of the build that wrote it.  */
static void check_range(const struct reading *reading, const struct gmon_histogram *histogram)
{
    enum {
        ROUNDING = 8
    };
    uint64_t end = module_address_of(reading->module, "etext");
    if (end && histogram->low == module_address_of(reading->module, "__executable_start") &&
        histogram->high - end >= ROUNDING && module_address_of(reading->module, "__gmon_start__"))
        profile_note(reading->loader->profile,
                     "%s: written by a program of another size than %s, so names may be wrong; if "
                     "that was rebuilt, run it again",
                     reading->path, reading->loader->profile->executable);
}

static void check_age(struct profile *profile, const char *path)
{
    struct stat run, build;
    if (stat(path, &run) == 0 && S_ISREG(run.st_mode) && stat(profile->executable, &build) == 0 &&
        build.st_mtime > run.st_mtime)
        profile_note(profile,
                     "%s: older than %s, so names may be wrong; if that was rebuilt, run it again",
                     path, profile->executable);
}

/* Where bin number INDEX begins.  */
static uint64_t bin_start(const struct gmon_histogram *histogram, uint64_t index)
{
    uint64_t size = histogram->high - histogram->low;
    uint64_t units = size / BIN_UNIT, bins = histogram->bin_count;
    /* glibc has a bin for every four bytes and up to three to spare.  It finds a sample's bin with
       the scale of profil(3), which is coarser than the ratio of bins to bytes.  */
    if (size >= 4 * 4 && 4 * bins > size && 4 * bins - size < 4 * 4) {
        const uint64_t one = 0x10000;
        uint64_t scale = (uint64_t)((float)(2 * bins) / (float)size * (float)one);
        return histogram->low + (index * one + scale - 1) / scale * BIN_UNIT;
    }
    return histogram->low + (units / bins * index + units % bins * index / bins) * BIN_UNIT;
}

static bool add_histogram(struct reading *reading, const struct gmon_reader *reader,
                          struct gmon_record *record)
{
    struct profile *profile = reading->loader->profile;
    const struct gmon_histogram *histogram = &record->histogram;
    uint32_t rate = input_rate(reader->layout, histogram);
    if (!histogram->bin_count)
        return true;
    if (!rate || histogram->high <= histogram->low)
        return input_fail(reading->path,
                          &(struct parse_error){rate ? "histogram covers no addresses"
                                                     : "histogram has a sampling rate of 0",
                                                record->offset},
                          remedy);
    if (!reading->has_histogram && !reader->has_companion)
        check_range(reading, histogram);
    if (!reading->has_histogram && *histogram->dimension &&
        strcmp(histogram->dimension, "seconds") != 0)
        profile_note(profile, "%s: what is shown as seconds is in %s", reading->path,
                     histogram->dimension);
    reading->has_histogram = true;

    double period = 1.0 / rate;
    if (period > profile->period_seconds)
        profile->period_seconds = period;
    double width = (double)(histogram->high - histogram->low) / histogram->bin_count + 0.5;
    if (width > profile->bin_bytes)
        profile->bin_bytes = width < UINT32_MAX ? (unsigned)width : UINT32_MAX;
    for (uint32_t i = 0; i < histogram->bin_count; i++) {
        uint16_t samples = cursor_u16(&record->items);
        if (samples)
            add_bin(reading, bin_start(histogram, i), bin_start(histogram, (uint64_t)i + 1),
                    (struct cost){.running = samples * period, .samples = samples});
    }
    return true;
}

/* glibc rounds the caller's address down, so it may name a nearby line, and tells nothing certain
   about inlined functions.  */
static void add_arc(struct reading *reading, const struct gmon_arc *arc)
{
    struct resolver *resolver = &reading->loader->resolver;
    const struct symtab *table = &reading->module->symtab;
    if (!arc->count)
        return;
    const struct symbol *callee = symtab_find(table, arc->self);
    uint64_t from = symtab_find(table, arc->from) ? arc->from : arc->from - 1;
    const struct symbol *caller = symtab_find(table, from);
    reading->arcs++;
    reading->stray_arcs += !callee;
    if (callee && reading->loader->profile->options->fold_clones &&
        (callee->fragment == FRAGMENT_REGION ||
         (callee->fragment == FRAGMENT_PART && caller && caller != callee &&
          fragment_root(caller) == fragment_root(callee))))
        return;

    struct record_call call = {
        .callee =
            loader_function(reading->loader, resolve_symbol(resolver, reading->module, callee)),
        .count = arc->count};
    if (caller && reading->loader->profile->by_lines) {
        struct spot spot = resolve_spot(resolver, reading->module, from);
        call.site = spot.count ? spot.locations[0] : FUNCTION_ROOT;
    } else if (caller) {
        call.site = resolve_symbol(resolver, reading->module, caller);
    }
    record_add_call(reading->record, call);
}

static bool add_records(struct reading *reading, struct gmon_reader *reader)
{
    struct gmon_record record;
    struct parse_error error;
    while (gmon_next(reader, &record, &error)) {
        if (record.kind == GMON_ARC)
            add_arc(reading, &record.arc);
        else if (record.kind == GMON_BLOCKS)
            profile_note(reading->loader->profile, "%s: its counts of basic blocks are not shown",
                         reading->path);
        else if (!add_histogram(reading, reader, &record))
            return false;
    }
    return !error.cause || input_fail(reading->path, &error, remedy);
}

bool load_gmon(struct loader *loader, const struct input *input)
{
    struct profile *profile = loader->profile;
    struct module *module = loader_executable(loader);
    struct gmon_reader reader;
    struct parse_error error;
    if (!gmon_open(&reader, input->data, input->size, module->file.elf.pointer_size,
                   module->file.elf.big_endian, &error))
        return input_fail(input->path, &error, "name the gmon.out that a run of the program left");
    if (!input_allows_layout(profile->options->file_format, reader.layout))
        return diag_fail("%s: not in the layout '%s'; leave out -O", input->path,
                         profile->options->file_format);
    if (module->symtab.source != SYMTAB_FULL)
        return diag_fail("%s: no symbols, as it was stripped; name the unstripped build",
                         profile->executable);

    struct part *process = loader_begin_process(loader);
    process->label = string_set_keep(&profile->strings, input->path);
    struct reading reading = {loader, module, process, loader_record(loader, process),
                              .path = input->path};
    if (!add_records(&reading, &reader))
        return false;
    process->cpu_seconds = part_measured(process).running;
    loader_end_process(loader, process);
    loader->plain_count++;

    if (reading.stray_arcs)
        profile_note(profile,
                     "%s: %" PRIu64 " of %" PRIu64 " arcs lead to no function of %s; if that was "
                     "rebuilt, run it again",
                     input->path, reading.stray_arcs, reading.arcs, profile->executable);
    if (input->objection)
        profile_note(profile,
                     "%s: %s; ignored, so there are no threads, stacks or libraries; to get them, "
                     "run a build with -lmcountmt again",
                     input->companion_path, input->objection);
    else if (reader.has_companion && !input->companion_path)
        profile_note(profile,
                     "%s: read without its companion, so there are no threads, stacks or libraries"
                     "%s",
                     input->path, clock_doubt);
    else if (reader.has_companion)
        profile_note(
            profile,
            "%s: missing, so there are no threads, stacks or libraries; keep it beside %s%s",
            input->companion_path, input->path, clock_doubt);
    else
        check_age(profile, input->path);
    return true;
}
