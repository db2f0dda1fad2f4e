#include "gmonfmt/companion/exits.h"

#include "gmonfmt/symbols/fragment.h"
#include "gmonfmt/symbols/plt.h"

#include <elf.h>
#include <string.h>

enum {
    MOST_COLD_PARTS = 4,
    /* Code of up to this many bytes is cheap to read again, and smaller than a record of it.  */
    SHORT_CODE = 64
};

/* The second half of a key of KNOWN.  */
enum fact {
    FACT_EXITS,   /* of a function: one more than an index of FUNCTIONS */
    FACT_HOOK,    /* of a call's target */
    FACT_IMPORTS, /* of an object: its slots have been listed */
    FACT_SLOT     /* of a slot: one more than an index of IMPORTS */
};

void exit_reader_fini(struct exit_reader *reader)
{
    pair_map_fini(&reader->known);
    buffer_fini(&reader->functions);
    buffer_fini(&reader->items);
    buffer_fini(&reader->imports);
}

bool exit_reader_failed(const struct exit_reader *reader)
{
    return reader->known.failed || reader->functions.failed || reader->items.failed ||
           reader->imports.failed;
}

static const struct symbol *symbol_at(const struct exit_reader *reader, place_t place)
{
    return reader->program.find(reader->program.context, place);
}

static place_t beside(place_t place, uint64_t address)
{
    return place_make(place_object(place), address);
}

/* The segment of code that holds PLACE.  Its ELF is NULL if there is none.  */
static struct machine_code segment_at(struct exit_reader *reader, place_t place)
{
    if (reader->segment_object == place_object(place) &&
        place_address(place) - reader->segment.address < reader->segment.size)
        return reader->segment;
    const struct elf_file *elf = reader->program.file(reader->program.context, place);
    struct machine_code code = {0};
    if (elf && machine_segment(&code, elf, place_address(place))) {
        reader->segment = code;
        reader->segment_object = place_object(place);
    }
    return code;
}

/* The code of SYMBOL, which holds PLACE; empty if it is not in the file.  */
static struct machine_code code_of(struct exit_reader *reader, place_t place,
                                   const struct symbol *symbol)
{
    struct machine_code code = segment_at(reader, place);
    uint64_t offset = symbol->address - code.address, size = symbol->end - symbol->address;
    if (offset >= code.size || size > code.size - offset)
        return (struct machine_code){0};
    return (struct machine_code){code.elf, code.got, symbol->address, code.bytes + offset,
                                 (size_t)size};
}

static bool contains(const char *text, const char *word)
{
    for (text = strchr(text, *word); text; text = strchr(text + 1, *word))
        if (strncmp(text, word, strlen(word)) == 0)
            return true;
    return false;
}

/* A linker's veneers and a compiler's retpolines only pass a branch on.  */
static bool is_trampoline(const char *name)
{
    return name[0] == '_' && name[1] == '_' &&
           (contains(name, "_veneer") || contains(name, "_from_thumb") ||
            contains(name, "_from_arm") || contains(name, "Thunk_") || contains(name, "_thunk") ||
            contains(name, "_retpoline_"));
}

static struct destination enter(const struct symbol *symbol, place_t place)
{
    if (!symbol)
        return (struct destination){LEAD_UNNAMED, place, NULL};
    if (symbol->address != place_address(place) || fragment_is_cold(symbol))
        return (struct destination){LEAD_WITHIN, place, symbol};
    return (struct destination){is_trampoline(symbol->name) ? LEAD_POINTER : LEAD_FUNCTION, place,
                                symbol};
}

static const char *import_name(struct exit_reader *reader, const struct elf_file *elf, place_t slot)
{
    struct buffer *imports = &reader->imports;
    if (!pair_map_get(&reader->known, place_object(slot), FACT_IMPORTS)) {
        pair_map_set(&reader->known, place_object(slot), FACT_IMPORTS, 1);
        size_t i = imports->size / sizeof(struct plt_import);
        plt_find_imports(imports, elf);
        for (; i < imports->size / sizeof(struct plt_import); i++)
            pair_map_set(&reader->known, beside(slot, ((struct plt_import *)imports->data)[i].slot),
                         FACT_SLOT, (uint32_t)i + 1);
    }
    uint32_t number = pair_map_get(&reader->known, slot, FACT_SLOT);
    return number ? ((const struct plt_import *)imports->data)[number - 1].name : NULL;
}

static struct destination through_slot(struct exit_reader *reader, const struct elf_file *elf,
                                       place_t slot)
{
    const char *name = import_name(reader, elf, slot);
    if (!name)
        return (struct destination){.lead = LEAD_POINTER};
    place_t place = *name ? reader->program.import(reader->program.context, name) : 0;
    return place ? enter(symbol_at(reader, place), place)
                 : (struct destination){.lead = LEAD_CHOSEN};
}

static struct destination through_stub(struct exit_reader *reader, place_t place,
                                       const struct symbol *stub)
{
    struct machine_code code = code_of(reader, place, stub);
    uint64_t slot;
    if (!code.size || !machine_stub(&code, 0, &slot))
        return (struct destination){.lead = LEAD_CHOSEN};
    return through_slot(reader, code.elf, beside(place, slot));
}

/* BRANCH lies at PLACE, in ELF.  */
static struct destination follow(struct exit_reader *reader, const struct elf_file *elf,
                                 place_t place, const struct branch *branch)
{
    place_t target = beside(place, branch->target);
    if (branch->way == BRANCH_DIRECT) {
        const struct symbol *symbol = symbol_at(reader, target);
        return symbol && symbol->plt ? through_stub(reader, target, symbol) : enter(symbol, target);
    }
    struct destination to = {.lead = LEAD_POINTER};
    if (branch->way == BRANCH_BY_SLOT)
        to = through_slot(reader, elf, target);
    if (to.lead != LEAD_POINTER)
        return to;
    const struct program *program = &reader->program;
    place_t callee = 0;
    if (program->explain ? !program->explain(program->context, place, branch, &callee)
                         : branch->way == BRANCH_BY_SUM)
        return (struct destination){LEAD_WITHIN, place, symbol_at(reader, place)};
    return callee ? enter(symbol_at(reader, callee), callee) : to;
}

struct destination exits_function_at(struct exit_reader *reader, place_t place)
{
    const struct symbol *symbol = symbol_at(reader, place);
    if (symbol && symbol->plt) {
        struct destination to = through_stub(reader, place, symbol);
        return to.lead == LEAD_WITHIN ? (struct destination){.lead = LEAD_CHOSEN} : to;
    }
    if (!symbol)
        return (struct destination){LEAD_UNNAMED, place, NULL};
    symbol = fragment_is_cold(symbol) ? symbol->parent : symbol;
    return (struct destination){LEAD_FUNCTION, beside(place, symbol->address), symbol};
}

/* Sets *ELF to NULL if the code cannot be read.  */
static struct branch call_before(struct exit_reader *reader, place_t place,
                                 const struct elf_file **elf)
{
    struct machine_code code = segment_at(reader, place - 1);
    bool thumb = false;
    if (code.elf && code.elf->machine == EM_ARM) {
        const struct symbol *caller = symbol_at(reader, place - 1);
        code.elf = caller ? code.elf : NULL;
        thumb = caller && caller->thumb;
    }
    *elf = code.elf;
    return code.elf ? branch_before(&code, thumb, place_address(place)) : (struct branch){0};
}

struct destination exits_callee(struct exit_reader *reader, place_t place)
{
    const struct elf_file *elf;
    struct branch call = call_before(reader, place, &elf);
    struct destination unknown = {.lead = LEAD_POINTER};
    if (!elf)
        return unknown;
    struct destination to = follow(reader, elf, place - 1, &call);
    /* With no symbol to confirm the target, the bytes may have been some other instruction's.  */
    return to.lead == LEAD_WITHIN || (to.lead == LEAD_UNNAMED && to.place != PLACE_UNREAD) ? unknown
                                                                                           : to;
}

/* A function, and then the cold parts that it was found to jump to.  */
struct parts {
    const struct symbol *symbols[1 + MOST_COLD_PARTS];
    size_t count, calls;
};

/* False if SYMBOL is no part of the function.  */
static bool add_part(struct parts *parts, const struct symbol *symbol)
{
    for (size_t i = 0; i < parts->count; i++)
        if (parts->symbols[i] == symbol)
            return true;
    if (!fragment_is_cold(symbol) || parts->count > MOST_COLD_PARTS)
        return false;
    parts->symbols[parts->count++] = symbol;
    return true;
}

static void read_part(struct exit_reader *reader, struct exits *exits, struct parts *parts,
                      place_t start, const struct symbol *symbol)
{
    struct branch_scan scan = {.code = code_of(reader, start, symbol), .thumb = symbol->thumb};
    exits->returns |= !scan.code.size;
    for (struct branch branch; branch_next(&scan, &branch);) {
        place_t end = beside(start, branch.end);
        if (branch.kind == BRANCH_RETURN) {
            exits->returns = true;
        } else if (branch.kind == BRANCH_CALL) {
            exits->last_call = end;
            if (parts->calls < 2 && branch.way >= BRANCH_BY_SLOT)
                exits->first_calls[parts->calls++] = beside(start, branch.target);
        } else {
            struct exit exit = {end - 1, follow(reader, scan.code.elf, end - 1, &branch)};
            if (exit.to.lead == LEAD_WITHIN)
                exits->returns |= !add_part(parts, exit.to.symbol);
            else
                buffer_append(&reader->items, &exit, sizeof exit);
        }
    }
}

struct exits exits_of(struct exit_reader *reader, struct destination function)
{
    uint32_t number = pair_map_get(&reader->known, function.place, FACT_EXITS);
    if (number)
        return ((const struct exits *)reader->functions.data)[number - 1];
    struct exits exits = {.first = (uint32_t)(reader->items.size / sizeof(struct exit))};
    struct parts parts = {{function.symbol}, 1, 0};
    for (size_t i = 0; i < parts.count; i++)
        read_part(reader, &exits, &parts, beside(function.place, parts.symbols[i]->address),
                  parts.symbols[i]);
    exits.count = (uint32_t)(reader->items.size / sizeof(struct exit)) - exits.first;
    if (!exits.count && parts.count == 1 &&
        function.symbol->end - function.symbol->address <= SHORT_CODE)
        return exits;
    buffer_append(&reader->functions, &exits, sizeof exits);
    if (!reader->functions.failed)
        pair_map_set(&reader->known, function.place, FACT_EXITS,
                     (uint32_t)(reader->functions.size / sizeof exits));
    return exits;
}

struct exit exits_item(const struct exit_reader *reader, uint32_t index)
{
    return ((const struct exit *)reader->items.data)[index];
}

void exits_learn_hook(struct exit_reader *reader, place_t place)
{
    const struct elf_file *elf;
    struct branch call = call_before(reader, place, &elf);
    if (call.kind == BRANCH_CALL)
        pair_map_set(&reader->known, beside(place, call.target), FACT_HOOK, 1);
}

/* On i386 a call that finds the GOT may come first.  */
bool exits_call_hook(const struct exit_reader *reader, const struct exits *exits)
{
    return pair_map_get(&reader->known, exits->first_calls[0], FACT_HOOK) ||
           pair_map_get(&reader->known, exits->first_calls[1], FACT_HOOK);
}
