/* Reads the ELF headers of an object in memory, which may vanish at any moment.  */
#include "runtime/objects/object.h"
#include "runtime/objects/safe_read.h"
#include "unwind_port.h"

#include <link.h>
#include <string.h>

enum {
    MAX_FINGERPRINT = 1024,
    MAX_HEADER_SEARCH = 16384 /* granules between an object's header and its dynamic section */
};

uint64_t image_hash(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            __builtin_memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash;
}

static void range_cover(struct range *range, struct range part)
{
    if (!range->high || part.low < range->low)
        range->low = part.low;
    if (part.high > range->high)
        range->high = part.high;
}

static void extend_fingerprint(struct image *image, uintptr_t end)
{
    size_t size = end - image->header;
    if (size <= MAX_FINGERPRINT && size > image->fingerprint_size)
        image->fingerprint_size = size;
}

static void read_notes(struct image *image, struct window *window, struct range notes, size_t align)
{
    struct reader reader = {window, notes.low, notes.high, false};
    while (reader_more(&reader)) {
        size_t name_size = reader_unsigned(&reader, 4);
        size_t size = reader_unsigned(&reader, 4);
        size_t type = reader_unsigned(&reader, 4);
        char name[sizeof "GNU"];
        bool named = name_size == sizeof name && window_read(window, reader.at, name, sizeof name);
        bool wanted = named && type == NT_GNU_BUILD_ID && memcmp(name, "GNU", sizeof name) == 0;
        image->is_go |= named && memcmp(name, "Go", sizeof "Go") == 0;
        reader_skip(&reader, name_size);
        reader_skip(&reader, -reader.at % align);
        if (wanted && size <= OBJECT_MAX_BUILD_ID &&
            window_read(window, reader.at, image->build_id, size)) {
            image->build_id_size = size;
            extend_fingerprint(image, reader.at + size);
        }
        if (!name_size)
            return;
        reader_skip(&reader, size);
        reader_skip(&reader, -reader.at % align);
    }
}

static void read_segment(struct image *image, struct window *window, const ElfW(Phdr) * segment)
{
    uintptr_t start = image->bias + segment->p_vaddr;
    struct range range = {start, start + segment->p_memsz};
    if (segment->p_type == PT_LOAD) {
        range_cover(&image->span, range);
        if (segment->p_flags & PF_X)
            range_cover(&image->code, range);
        if (!(segment->p_flags & PF_W))
            image->constants = range;
    } else if (segment->p_type == PT_DYNAMIC) {
        image->dynamic = start;
    } else if (segment->p_type == PT_INTERP) {
        image->has_interpreter = true;
    } else if (segment->p_type == PT_GNU_EH_FRAME) {
        image->eh_frame_hdr = start;
    } else if (segment->p_type == PT_NOTE) {
        read_notes(image, window, range, segment->p_align == 8 ? 8 : 4);
    } else if (segment->p_type == PORT_TABLE_SEGMENT && segment->p_type != PT_NULL) {
        image->port_table = range;
    }
    if (segment->p_offset + segment->p_filesz > image->file_size)
        image->file_size = segment->p_offset + segment->p_filesz;
}

bool image_read(struct image *image, uintptr_t header)
{
    uint8_t bytes[MAX_FINGERPRINT];
    struct window window = WINDOW_OVER(bytes);
    ElfW(Ehdr) elf;
    ElfW(Phdr) segment = {0};
    if (!window_read(&window, header, &elf, sizeof elf) ||
        memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 || elf.e_phentsize != sizeof segment)
        return false;
    uintptr_t table = header + elf.e_phoff;
    for (size_t i = 0; segment.p_type != PT_LOAD; i++)
        if (i == elf.e_phnum ||
            !window_read(&window, table + i * sizeof segment, &segment, sizeof segment))
            return false;
    *image = (struct image){.header = header,
                            .bias = header - (segment.p_vaddr - segment.p_offset),
                            .file_size = elf.e_shoff + (size_t)elf.e_shnum * elf.e_shentsize,
                            .fingerprint_size = sizeof elf};
    image->entry = elf.e_entry ? image->bias + elf.e_entry : 0;
    for (size_t i = 0; i < elf.e_phnum; i++) {
        if (!window_read(&window, table + i * sizeof segment, &segment, sizeof segment))
            return false;
        read_segment(image, &window, &segment);
        extend_fingerprint(image, table + (i + 1) * sizeof segment);
    }
    if (!safe_read(bytes, header, image->fingerprint_size))
        return false;
    image->fingerprint = image_hash(bytes, image->fingerprint_size);
    return image->span.low < image->span.high;
}

static bool image_read_expecting(struct image *image, uintptr_t header, uintptr_t dynamic)
{
    return image_read(image, header) && image->dynamic == dynamic;
}

bool image_find(struct image *image, uintptr_t bias, uintptr_t dynamic)
{
    if (image_read_expecting(image, bias, dynamic))
        return true;
    /* The object was linked at an address other than zero, unless it is just being unloaded.  */
    uintptr_t header = dynamic & -(uintptr_t)READ_GRANULE;
    uint8_t byte;
    for (int i = 0; i < MAX_HEADER_SEARCH && header != bias && safe_read(&byte, dynamic, 1); i++) {
        if (image_read_expecting(image, header, dynamic))
            return image->bias == bias;
        header -= READ_GRANULE;
    }
    return false;
}

enum image_presence image_presence(const struct image *image)
{
    uint8_t bytes[MAX_FINGERPRINT];
    if (!safe_read(bytes, image->header, image->fingerprint_size))
        return IMAGE_ABSENT;
    if (image_hash(bytes, image->fingerprint_size) == image->fingerprint)
        return IMAGE_PRESENT;
    return memcmp(bytes, ELFMAG, SELFMAG) == 0 ? IMAGE_REPLACED : IMAGE_ABSENT;
}
