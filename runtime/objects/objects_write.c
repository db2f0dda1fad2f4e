/* Puts the table of objects into a companion image.  */
#include "gmonfmt/companion/digest.h"
#include "runtime/objects/object.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/safe_read.h"

#include <link.h>

static bool needs_digest(const struct object *object)
{
    return !object->image.build_id_size && !object->fileless && !object->first->digested;
}

/* If so, the loader has made its code differ from the file's.  */
static bool has_text_relocations(const struct image *image)
{
    ElfW(Dyn) entry;
    for (uintptr_t at = image->dynamic; at && safe_read(&entry, at, sizeof entry) && entry.d_tag;
         at += sizeof entry)
        if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
            return true;
    return false;
}

struct memory_source {
    uintptr_t bias;
    uint8_t block[DIGEST_BLOCK];
};

static const uint8_t *read_memory(void *data, const struct elf_segment *segment, uint64_t offset,
                                  size_t size)
{
    struct memory_source *memory = data;
    uintptr_t address = memory->bias + (uintptr_t)(segment->address + offset);
    return safe_read(memory->block, address, size) ? memory->block : NULL;
}

/* The file will not do: it may have been rebuilt since it was loaded.  */
static uint64_t digest_of_memory(const struct image *image)
{
    ElfW(Ehdr) elf;
    ElfW(Phdr) header;
    if (has_text_relocations(image) || !safe_read(&elf, image->header, sizeof elf))
        return 0;
    struct memory_source memory = {.bias = image->bias};
    struct digest_source source = {elf.e_phoff + elf.e_phnum * sizeof header, read_memory, &memory};
    uint64_t digest = DIGEST_START;
    for (size_t i = 0; i < elf.e_phnum; i++) {
        if (!safe_read(&header, image->header + elf.e_phoff + i * sizeof header, sizeof header))
            return 0;
        struct elf_segment segment = {.type = header.p_type,
                                      .flags = header.p_flags,
                                      .offset = header.p_offset,
                                      .address = header.p_vaddr,
                                      .file_size = header.p_filesz};
        digest = digest_add(digest, &segment, &source);
    }
    return image_presence(image) == IMAGE_PRESENT ? digest : 0;
}

void objects_digest_libraries(void)
{
    for (struct object *object = object_table_newest(); object; object = object->older) {
        if (needs_digest(object) && object != objects_executable() && object->placed &&
            object->loaded && image_presence(&object->image) == IMAGE_PRESENT) {
            object->first->digest = digest_of_memory(&object->image);
            object->first->digested = true;
        }
    }
}

void objects_digest_executable(const uint8_t *file, size_t size)
{
    struct object *object = objects_executable()->first;
    struct elf_file elf;
    struct parse_error error;
    if (needs_digest(object) && file && elf_open(&elf, file, size, &error)) {
        object->digest = digest_of_file(&elf);
        object->digested = true;
    }
}

static void write_object(struct buffer *out, const struct object *object)
{
    const struct image *image = &object->image;
    struct companion_object record = {.number = object->number,
                                      .path = object->path,
                                      .build_id = image->build_id,
                                      .build_id_size = image->build_id_size,
                                      .load_bias = image->bias,
                                      .digest = object->digest};
    if (image->code.high) {
        record.low = image->code.low - image->bias;
        record.high = image->code.high - image->bias;
    }
    uint8_t last;
    if (object->fileless && atomic_load(&object->placed) &&
        safe_read(&last, image->header + image->file_size - 1, 1)) {
        record.image = (const uint8_t *)image->header;
        record.image_size = image->file_size;
    }
    companion_put_object(out, &record);
}

void objects_write(struct buffer *out)
{
    for (const struct object *object = object_table_newest(); object; object = object->older)
        if (object->first == object)
            write_object(out, object);
}
