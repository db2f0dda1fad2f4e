#include "runtime/unwind/infer/path.h"

#include "runtime/unwind/infer/code.h"

#include <string.h>

static const struct value unknown = {.base = REGISTER_UNKNOWN};

static struct value get(const struct path *path, unsigned number)
{
    if (number < PORT_REGISTERS)
        return path->registers[number];
    return number == REGISTER_ZERO ? (struct value){.base = REGISTER_ZERO} : unknown;
}

static struct value plus(struct value value, int64_t amount)
{
    int64_t offset = value.offset + amount;
    if (value.base == REGISTER_UNKNOWN || (value.loaded && amount) || offset != (int32_t)offset)
        return unknown;
    value.offset = (int32_t)offset;
    return value;
}

static size_t find_save(const struct path *path, struct value address)
{
    size_t i = 0;
    while (i < path->save_count && (path->saves[i].address.base != address.base ||
                                    path->saves[i].address.offset != address.offset))
        i++;
    return i;
}

static struct value load(const struct path *path, struct value address)
{
    if (address.base >= PORT_REGISTERS || address.loaded)
        return unknown;
    size_t i = find_save(path, address);
    if (i < path->save_count)
        return path->saves[i].value;
    /* Below the starting stack pointer lies only what the path itself has put there.  */
    if (address.base == PORT_SP && address.offset < 0)
        return unknown;
    address.loaded = true;
    return address;
}

struct value path_top_of_stack(const struct path *path)
{
    return load(path, path->registers[PORT_SP]);
}

static void store(struct path *path, const struct effect *effect, struct value address)
{
    struct value value = get(path, effect->subject);
    bool matters = effect->subject == PORT_RETURN || value_is(value, PORT_RETURN) ||
                   (effect->subject < PORT_REGISTERS && PORT_FRAME_POINTERS >> effect->subject & 1);
    if (!matters || effect->base != PORT_SP || address.base >= PORT_REGISTERS || address.loaded)
        return;
    size_t i = find_save(path, address);
    if (i == PATH_MAX_SAVES)
        return;
    path->saves[i] = (struct save){address, value};
    path->save_count += i == path->save_count;
}

static void drop_popped_saves(struct path *path)
{
    struct value sp = path->registers[PORT_SP];
    size_t kept = 0;
    for (size_t i = 0; i < path->save_count; i++)
        if (!value_is_from(sp, path->saves[i].address.base) ||
            path->saves[i].address.offset >= sp.offset)
            path->saves[kept++] = path->saves[i];
    path->save_count = kept;
}

static struct value compute(const struct path *path, const struct effect *effect)
{
    struct value base = get(path, effect->base);
    if (effect->kind == EFFECT_SET)
        return plus(base, effect->operand);
    if (effect->kind == EFFECT_LOAD)
        return load(path, plus(base, effect->operand));
    struct value other = get(path, (unsigned)effect->operand);
    if (value_is_from(other, REGISTER_ZERO))
        return plus(base, effect->kind == EFFECT_ADD ? other.offset : -(int64_t)other.offset);
    if (value_is_from(base, REGISTER_ZERO) && effect->kind == EFFECT_ADD)
        return plus(other, base.offset);
    return unknown;
}

static void apply(struct path *path, const struct instruction *instruction)
{
    bool moved_sp = false;
    for (size_t i = 0; i < instruction->effect_count; i++) {
        const struct effect *effect = &instruction->effects[i];
        if (effect->kind == EFFECT_STORE) {
            store(path, effect, plus(get(path, effect->base), effect->operand));
        } else if (effect->subject < PORT_REGISTERS) {
            path->registers[effect->subject] = compute(path, effect);
            moved_sp |= effect->subject == PORT_SP;
        }
    }
    if (moved_sp)
        drop_popped_saves(path);
    path->pc += instruction->size;
}

void path_note_call(struct path *path)
{
    struct value sp = path->registers[PORT_SP];
    path->registers[PORT_RETURN] = unknown;
    if (path->call_sp.base == REGISTER_UNKNOWN ||
        (value_is_from(sp, path->call_sp.base) && sp.offset > path->call_sp.offset))
        path->call_sp = sp;
}

/* The bit that marks this pc as visited depends on the frame too.  A path that ran past a call that
   never returns may get here first with the wrong frame, and must not block the right one.  */
static uint32_t seen_bit(const struct path *path, uintptr_t pc)
{
    uint32_t frame = (uint32_t)path->registers[PORT_SP].offset * 2 +
                     value_is(path->registers[PORT_RETURN], PORT_RETURN);
    return ((uint32_t)pc + frame * UINT32_C(0x10001)) * UINT32_C(0x9e3779b1) >>
           (32 - PATHS_SEEN_BITS);
}

static bool is_seen(const struct paths *paths, uint32_t bit)
{
    return paths->seen[bit / 8] >> bit % 8 & 1;
}

static bool first_visit(struct paths *paths)
{
    uint32_t bit = seen_bit(&paths->current, paths->current.pc);
    bool first = !is_seen(paths, bit);
    paths->seen[bit / 8] |= (uint8_t)(1 << bit % 8);
    return first;
}

static bool same_value(struct value a, struct value b)
{
    return a.base == b.base && a.offset == b.offset && a.loaded == b.loaded;
}

static bool same_frame(const struct path *a, const struct path *b)
{
    bool same = a->save_count == b->save_count && same_value(a->call_sp, b->call_sp);
    for (unsigned number = 0; same && number < PORT_REGISTERS; number++)
        if (number == PORT_SP || number == PORT_RETURN || PORT_FRAME_POINTERS >> number & 1)
            same = same_value(a->registers[number], b->registers[number]);
    for (size_t i = 0; same && i < a->save_count; i++)
        same = same_value(a->saves[i].address, b->saves[i].address) &&
               same_value(a->saves[i].value, b->saves[i].value);
    return same;
}

/* The index of the current path's frame, or PATHS_MAX_FRAMES if there is no room for it.  Paths
   that share a frame forget the other registers that they disagree on.  */
static size_t keep_frame(struct paths *paths)
{
    const struct path *path = &paths->current;
    for (size_t i = paths->frame_count; i-- > 0;) {
        struct path *kept = &paths->frames[i];
        if (!same_frame(kept, path))
            continue;
        for (unsigned number = 0; number < PORT_REGISTERS; number++)
            if (!same_value(kept->registers[number], path->registers[number]))
                kept->registers[number] = unknown;
        return i;
    }
    if (paths->frame_count == PATHS_MAX_FRAMES)
        return PATHS_MAX_FRAMES;
    paths->frames[paths->frame_count] = *path;
    return paths->frame_count++;
}

/* Save the current path, at PC, to be followed later.  If there is no room, drop the oldest.  */
static void put_off(struct paths *paths, uintptr_t pc)
{
    if (is_seen(paths, seen_bit(&paths->current, pc)))
        return;
    size_t frame = keep_frame(paths);
    paths->overflow |= frame == PATHS_MAX_FRAMES || paths->pending_count == PATHS_MAX_PENDING;
    if (frame == PATHS_MAX_FRAMES)
        return;
    size_t place = (paths->first_pending + paths->pending_count) % PATHS_MAX_PENDING;
    if (paths->pending_count == PATHS_MAX_PENDING)
        paths->first_pending++;
    else
        paths->pending_count++;
    paths->pending_pcs[place] = pc;
    paths->pending_frames[place] = (uint8_t)frame;
}

static bool resume(struct paths *paths)
{
    while (paths->ended && paths->pending_count) {
        size_t place = (paths->first_pending + --paths->pending_count) % PATHS_MAX_PENDING;
        paths->current = paths->frames[paths->pending_frames[place]];
        paths->current.pc = paths->pending_pcs[place];
        paths->ended = !first_visit(paths);
    }
    return !paths->ended;
}

/* Compilers lay out the likely path straight, and calls that never return out of the way.  So a
   branch is put off, unless it leads toward the goal.  */
static void choose_side(struct paths *paths, struct instruction *instruction)
{
    uintptr_t next = paths->current.pc + instruction->size;
    if (instruction->flow == FLOW_JUMP &&
        !(next < instruction->target && instruction->target <= paths->goal)) {
        put_off(paths, instruction->target);
        instruction->target = next;
    } else {
        put_off(paths, next);
    }
}

void paths_begin(struct paths *paths, struct window *text, uintptr_t pc, uintptr_t goal, int budget)
{
    paths->text = text;
    paths->goal = goal;
    paths->budget = budget;
    paths->ended = paths->overflow = false;
    paths->frame_count = paths->first_pending = paths->pending_count = 0;
    memset(paths->seen, 0, sizeof paths->seen);
    paths->current.pc = pc;
    paths->current.call_sp = unknown;
    paths->current.save_count = 0;
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        paths->current.registers[number] = (struct value){.base = (uint8_t)number};
}

enum path_event paths_next(struct paths *paths)
{
    struct path *path = &paths->current;
    while (paths->budget > 0 && resume(paths)) {
        paths->budget--;
        if (paths->goal && path->pc == paths->goal) {
            paths->ended = true;
            return PATH_GOAL;
        }
        struct instruction instruction;
        code_decode(paths->text, path->pc, &instruction);
        if (instruction.conditional)
            choose_side(paths, &instruction);
        apply(path, &instruction);
        switch (instruction.flow) {
        case FLOW_JUMP:
            path->pc = instruction.target;
            paths->ended = !first_visit(paths);
            break;
        case FLOW_CALL:
            if (instruction.transparent)
                break;
            path_note_call(path);
            paths->callee = instruction.target;
            return PATH_CALL;
        case FLOW_RETURN:
        case FLOW_TAIL_CALL:
        case FLOW_INDIRECT:
            paths->ended = true;
            paths->via = instruction.flow == FLOW_TAIL_CALL ? PORT_RETURN : instruction.via;
            return instruction.flow == FLOW_INDIRECT ? PATH_INDIRECT : PATH_RETURN;
        default:
            paths->ended = instruction.flow == FLOW_STOP;
        }
    }
    return PATH_NONE_LEFT;
}
