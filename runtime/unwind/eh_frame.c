/* Finds and parses the entries of .eh_frame.  */
#include "runtime/unwind/eh_frame.h"

#include "gmonfmt/companion/companion.h"

#include <stdatomic.h>

enum {
    POINTER_WORD = 0x00,
    POINTER_ULEB = 0x01,
    POINTER_UDATA2 = 0x02,
    POINTER_UDATA4 = 0x03,
    POINTER_UDATA8 = 0x04,
    POINTER_SLEB = 0x09,
    POINTER_SDATA2 = 0x0a,
    POINTER_SDATA4 = 0x0b,
    POINTER_SDATA8 = 0x0c,
    POINTER_FORMAT = 0x0f,
    POINTER_PC_RELATIVE = 0x10,
    POINTER_DATA_RELATIVE = 0x30,
    POINTER_BASE = 0x70
};

enum {
    MAX_AUGMENTATION = 8,
    MAX_RECORD = 1 << 22,
    LANDMARKS = 512,
    OBJECTS_WITH_LANDMARKS = 16
};

/* The first steps of every search of a table visit the same few entries, and each would take a
   system call.  These are their code offsets, or 0 if not yet read, by the serial number of an
   object that cannot be unloaded.  Step N is followed by step 2N or 2N + 1.  */
static _Atomic int32_t all_landmarks[OBJECTS_WITH_LANDMARKS][LANDMARKS];

static uintptr_t read_value(struct reader *reader, unsigned encoding)
{
    unsigned format = encoding & POINTER_FORMAT;
    switch (format) {
    case POINTER_WORD:
        return reader_unsigned(reader, sizeof(uintptr_t));
    case POINTER_ULEB:
        return reader_uleb(reader);
    case POINTER_SLEB:
        return (uintptr_t)reader_sleb(reader);
    case POINTER_UDATA2:
    case POINTER_UDATA4:
    case POINTER_UDATA8:
        return reader_unsigned(reader, (size_t)2 << (format - POINTER_UDATA2));
    case POINTER_SDATA2:
    case POINTER_SDATA4:
    case POINTER_SDATA8:
        return (uintptr_t)reader_signed(reader, (size_t)2 << (format - POINTER_SDATA2));
    default:
        reader->failed = true;
        return 0;
    }
}

uintptr_t eh_frame_read_pointer(struct reader *reader, unsigned encoding)
{
    uintptr_t base = reader->at;
    if (!(encoding & POINTER_BASE))
        base = 0;
    else if ((encoding & POINTER_BASE) != POINTER_PC_RELATIVE)
        reader->failed = true;
    return base + read_value(reader, encoding);
}

/* A reader for the body of the record at ADDRESS.  */
static struct reader open_record(struct window *window, uintptr_t address)
{
    struct reader reader = {window, address, UINTPTR_MAX, false};
    uintptr_t size = reader_unsigned(&reader, 4);
    reader.end = reader.at + size;
    reader.failed |= size > MAX_RECORD;
    return reader;
}

static void read_augmentation(struct reader *reader, const char *letters, struct fde *fde)
{
    uintptr_t size = reader_uleb(reader);
    struct reader data = *reader;
    reader_skip(reader, size);
    for (; *letters; letters++) {
        if (*letters == 'R')
            fde->pointer_encoding = (uint8_t)reader_unsigned(&data, 1);
        else if (*letters == 'P')
            read_value(&data, (unsigned)reader_unsigned(&data, 1));
        else if (*letters == 'L')
            reader_skip(&data, 1);
        else if (*letters == 'S')
            fde->signal_frame = true;
    }
    reader->failed |= data.failed;
}

static bool read_cie(struct window *window, uintptr_t address, struct fde *fde)
{
    *fde = (struct fde){0};
    struct reader reader = open_record(window, address);
    uintptr_t id = reader_unsigned(&reader, 4);
    uintptr_t version = reader_unsigned(&reader, 1);
    if (id != 0 || (version != 1 && version != 3))
        return false;
    char letters[MAX_AUGMENTATION];
    size_t count = 0;
    do {
        if (count == sizeof letters)
            return false;
        letters[count] = (char)reader_unsigned(&reader, 1);
    } while (letters[count++]);
    fde->code_factor = reader_uleb(&reader);
    fde->data_factor = (uintptr_t)reader_sleb(&reader);
    fde->return_register = version == 1 ? reader_unsigned(&reader, 1) : reader_uleb(&reader);
    fde->has_augmentation = letters[0] == 'z';
    if (fde->has_augmentation)
        read_augmentation(&reader, letters + 1, fde);
    if (reader.failed || (letters[0] && !fde->has_augmentation))
        return false;
    fde->common_program = (struct range){reader.at, reader.end};
    fde->cie = address;
    return true;
}

bool eh_frame_read_fde(struct window *window, uintptr_t address, struct fde *fde)
{
    struct reader reader = open_record(window, address);
    uintptr_t origin = reader.at;
    uintptr_t cie = origin - reader_unsigned(&reader, 4);
    if (cie == origin || !cie || (cie != fde->cie && !read_cie(window, cie, fde)))
        return false;
    fde->code.low = eh_frame_read_pointer(&reader, fde->pointer_encoding);
    fde->code.high = fde->code.low + read_value(&reader, fde->pointer_encoding);
    if (fde->has_augmentation)
        reader_skip(&reader, reader_uleb(&reader));
    fde->program = (struct range){reader.at, reader.end};
    return !reader.failed;
}

static bool read_header(struct window *window, uintptr_t address, struct fde_table *table)
{
    struct reader reader = {window, address, UINTPTR_MAX, false};
    uint8_t head[4]; /* the version, then the encodings of the three things that follow */
    for (size_t i = 0; i < sizeof head; i++)
        head[i] = (uint8_t)reader_unsigned(&reader, 1);
    read_value(&reader, head[1]);
    table->count = read_value(&reader, head[2]);
    table->base = address;
    table->entries = reader.at;
    return !reader.failed && head[0] == 1 && head[3] == (POINTER_DATA_RELATIVE | POINTER_SDATA4);
}

static bool find_table(struct window *window, const struct object *object, struct fde_table *table)
{
    if (object->image.eh_frame_hdr && read_header(window, object->image.eh_frame_hdr, table))
        return true;
    return object->number == PLACE_EXECUTABLE && eh_index_get(window, &object->image, table);
}

static bool read_entry(struct window *window, const struct fde_table *table, size_t index,
                       struct fde_entry *entry)
{
    return window_read(window, table->entries + index * sizeof *entry, entry, sizeof *entry);
}

/* The address of the last FDE whose code begins at or before PC, or 0.  LANDMARKS may be NULL.  */
static uintptr_t search_table(struct window *window, const struct fde_table *table, uintptr_t pc,
                              _Atomic int32_t *landmarks)
{
    struct fde_entry entry;
    size_t low = 0;
    size_t step = landmarks ? 1 : LANDMARKS;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        size_t first = low - (low > 0);
        window_expect(window, table->entries + first * sizeof entry, (high - first) * sizeof entry);
        bool is_landmark = step < LANDMARKS;
        entry.code = is_landmark ? atomic_load_explicit(&landmarks[step], memory_order_relaxed) : 0;
        if (!entry.code && !read_entry(window, table, middle, &entry))
            return 0;
        bool is_before = entry.code <= (intptr_t)(pc - table->base);
        if (is_landmark) {
            atomic_store_explicit(&landmarks[step], entry.code, memory_order_relaxed);
            step = 2 * step + is_before;
        }
        if (is_before)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || !read_entry(window, table, low - 1, &entry))
        return 0;
    return table->base + (uintptr_t)(intptr_t)entry.fde;
}

bool eh_frame_find(struct window *window, const struct object *object, uintptr_t pc,
                   struct fde *fde)
{
    struct fde_table table;
    if (!find_table(window, object, &table))
        return false;
    bool has_landmarks =
        object->permanent && object->serial < OBJECTS_WITH_LANDMARKS && table.count > LANDMARKS;
    uintptr_t found =
        search_table(window, &table, pc, has_landmarks ? all_landmarks[object->serial] : NULL);
    fde->cie = 0;
    return found && eh_frame_read_fde(window, found, fde) && range_holds(fde->code, pc);
}
