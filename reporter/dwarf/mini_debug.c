#include "reporter/dwarf/mini_debug.h"

#include "reporter/util/alloc.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>

enum {
    /* liblzma's results, spelled out so that building needs no liblzma.  */
    LZMA_DONE = 0,
    LZMA_OUTPUT_FULL = 10,
    LZMA_MEMORY = 128 << 20, /* twice what xz -9 needs */
    FIRST_GROWTH = 8,
    MOST_GROWTH = 256
};

typedef int decoder(uint64_t *memory_limit, uint32_t flags, const void *allocator,
                    const uint8_t *input, size_t *input_at, size_t input_size, uint8_t *output,
                    size_t *output_at, size_t output_size);

static const char *unpack(const struct elf_section *section, uint8_t **bytes, size_t *size)
{
    void *library = dlopen("liblzma.so.5", RTLD_LAZY);
    decoder *decode = library ? (decoder *)dlsym(library, "lzma_stream_buffer_decode") : NULL;
    if (!decode)
        return "it is compressed, and liblzma.so.5 cannot be loaded";
    if (!section->data || !section->size)
        return "it is cut short";
    for (size_t growth = FIRST_GROWTH; growth <= MOST_GROWTH; growth *= 2) {
        free(*bytes);
        *bytes = calloc((size_t)section->size, growth);
        if (!*bytes)
            return "there is not enough memory to unpack it";
        uint64_t memory_limit = LZMA_MEMORY;
        size_t input_at = 0;
        *size = 0;
        int result = decode(&memory_limit, 0, NULL, section->data, &input_at, (size_t)section->size,
                            *bytes, size, (size_t)section->size * growth);
        if (result != LZMA_OUTPUT_FULL)
            return result == LZMA_DONE ? NULL : "compressed data is damaged";
    }
    /* Some releases of liblzma give that result when the input runs out, too.  */
    return "it is cut short, or unpacks to more than 256 times its size";
}

const char *mini_debug_open(const struct elf_file *elf, struct elf_file *inner, uint8_t **bytes)
{
    *inner = (struct elf_file){0};
    *bytes = NULL;
    struct elf_section section;
    if (!elf_section_named(elf, ".gnu_debugdata", &section))
        return NULL;
    size_t size;
    struct parse_error error;
    struct elf_symbols symbols;
    const char *cause = unpack(&section, bytes, &size);
    if (!cause && !elf_open(inner, *bytes, size, &error))
        cause = error.cause;
    if (!cause && !(elf_section_of_type(inner, SHT_SYMTAB, &section) &&
                    elf_symbols_open(&symbols, inner, &section)))
        cause = "it has no sound symbol table";
    if (cause) {
        free(*bytes);
        *bytes = NULL;
        *inner = (struct elf_file){0};
    }
    return cause;
}
