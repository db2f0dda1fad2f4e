/* The input is an object as it lies in memory, after a `struct layout`.  Places in its code
   are unwound by each kind of table and by the code itself, over a stack that is the object again.
   unwind_PORT.c builds this with another port's decoder.  */
#include "gmonfmt/companion/companion.h"
#include "runtime/unwind/eh_index.c" // NOLINT(bugprone-suspicious-include): to forget the index
#include "runtime/unwind/infer/code.h"
#include "runtime/unwind/infer/trace.h"
#include "runtime/unwind/port.h"

#include <stdlib.h>
#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    ROOM = 1 << 17,
    PLACES = 2
};

/* Offsets into the object.  */
struct layout {
    uint16_t code, code_size;
    uint16_t table, table_size; /* .eh_frame_hdr or the port's own; 0 to search for .eh_frame */
    uint16_t first_place;
};

/* The contexts of other ports have no layout here.  */
size_t port_context_offset(unsigned number)
{
    return number * sizeof(uintptr_t);
}

bool port_context_pc(struct window *window, uintptr_t context, uintptr_t *pc)
{
    return window_word(window, context, pc);
}

/* A copy that ends where memory does.  */
static uintptr_t load_object(const uint8_t *data, size_t size)
{
    static uint8_t *room;
    if (!room) {
        room =
            (uint8_t *)mmap(NULL, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
        if (mprotect(room, ROOM, PROT_READ | PROT_WRITE) != 0)
            abort();
    }
    memset(room, 0, ROOM - size);
    return (uintptr_t)memcpy(room + ROOM - size, data, size);
}

static void forget_index(void)
{
    struct buffer *index = (struct buffer *)atomic_exchange(&shared_index, NULL);
    if (index && index->data) {
        buffer_fini(index);
        pages_free(index, sizeof *index);
    }
}

static bool follows(const struct trace *trace, const struct unwind_rule *rule)
{
    if (rule->register_count > PORT_REGISTERS)
        abort();
    struct frame caller = *trace->frame;
    return frame_step(&caller, trace->memory, rule) && caller.pc % 2;
}

static void unwind_from(const struct object *object, uintptr_t pc, bool interrupted)
{
    uint8_t stack_bytes[256], text_bytes[1024];
    struct memory memory = {.stack = WINDOW_OVER(stack_bytes), .text = WINDOW_OVER(text_bytes)};
    struct window *text = &memory.text;
    struct frame frame = {.pc = pc, .interrupted = interrupted};
    for (unsigned number = 0; number < PORT_REGISTERS; number++)
        if (interrupted || number != PORT_RETURN)
            frame_set(&frame, number, object->image.header + port_context_offset(number));
    struct trace trace = {.memory = &memory, .frame = &frame, .object = object, .fits = follows};

    struct unwind_rule rule;
    struct fde fde;
    if (eh_frame_find(text, object, pc, &fde)) {
        if (!range_holds(fde.code, pc))
            abort();
        trace.entry = fde.code.low;
        if (cfi_rule(text, &fde, pc, &rule))
            follows(&trace, &rule);
    }
    if (PORT_TABLE_SEGMENT != 0 && port_table_rule(text, object->image.port_table, pc, &rule))
        follows(&trace, &rule);
    /* Real tables have few expressions, so any bytes serve as one.  */
    uintptr_t value;
    expression_evaluate(&frame, &memory, pc, interrupted ? &pc : NULL, &value);

    trace_rule(&trace, &rule);
    trace_call(text, pc, object->image.code, interrupted, &rule);
    code_follows_call(text, pc, &value);
    code_system_call(text, pc);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t serial;
    struct layout layout;
    if (size <= sizeof layout || size > ROOM)
        return 0;
    memcpy(&layout, data, sizeof layout);
    size -= sizeof layout;
    uintptr_t start = load_object(data + sizeof layout, size);
    struct object object = {.serial = ++serial, .number = PLACE_EXECUTABLE};
    if (image_read(&object.image, start) && object.image.build_id_size > OBJECT_MAX_BUILD_ID)
        abort();

    uintptr_t code = start + layout.code % size, table = start + layout.table;
    size_t code_size = 1 + layout.code_size % (start + size - code);
    object.image = (struct image){.header = start,
                                  .eh_frame_hdr = layout.table ? table : 0,
                                  .port_table = {table, table + layout.table_size},
                                  .code = {code, code + code_size},
                                  .constants = {start, start + size}};
    for (unsigned i = 0; i < PLACES; i++) {
        uintptr_t offset = (layout.first_place + i * UINT32_C(40503)) % code_size;
        offset -= offset % PORT_CODE_ALIGNMENT;
        unwind_from(&object, (code + offset) | (layout.first_place & PORT_MODE_BITS), i % 2);
    }
    forget_index();
    return 0;
}
