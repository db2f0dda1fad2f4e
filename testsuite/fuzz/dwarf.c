/* The input is an ELF object with debug info.  It also stands in as its own package of split
   units and, if it links to "object", as its own shared file, so that those paths are reached.  */
#include "reporter/dwarf/dwarf.h"

#include "gmonfmt/symbols/elf_file.h"
#include "reporter/dwarf/mini_debug.h"
#include "reporter/util/alloc.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PROBES_PER_SECTION = 24,
    MAX_PROBED_SECTIONS = 8
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char directory[] = P_tmpdir "/fuzz-dwarf-XXXXXX";
static char *object, *package;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void clean_up(void)
{
    unlink(package);
    unlink(object);
    rmdir(directory);
}

static void write_object(const uint8_t *data, size_t size)
{
    if (!object) {
        require(mkdtemp(directory) != NULL);
        object = xformat("%s/object", directory);
        package = xformat("%s.dwp", object);
        require(symlink(object, package) == 0 && atexit(clean_up) == 0);
    }
    unlink(object);
    FILE *file = fopen(object, "w");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

/* Reading a string to its end shows whether it has one.  */
static void touch(const char *text)
{
    static volatile size_t total;
    total += text ? strlen(text) : 0;
}

static void probe(struct dwarf *dwarf, uint64_t address)
{
    static struct dwarf_frame frames[DWARF_MAX_FRAMES];
    for (int with_places = 0; with_places < 2; with_places++) {
        size_t count = dwarf_frames(dwarf, address, with_places, frames);
        require(count <= DWARF_MAX_FRAMES);
        for (size_t i = 0; i < count; i++) {
            touch(frames[i].name);
            touch(frames[i].linkage_name);
            touch(frames[i].qualifier);
            touch(frames[i].place.file);
            touch(frames[i].declared.file);
        }
    }
    touch(dwarf_declaration(dwarf, address).file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct elf_file elf;
    struct parse_error error;
    if (!elf_open(&elf, data, size, &error))
        return 0;
    struct elf_file inner;
    uint8_t *bytes;
    touch(mini_debug_open(&elf, &inner, &bytes));
    require(inner.data == bytes);
    free(bytes);
    write_object(data, size);
    struct dwarf *dwarf = dwarf_new(object, directory);
    struct elf_section section;
    for (uint32_t i = 0, probed = 0; probed < MAX_PROBED_SECTIONS && elf_section(&elf, i, &section);
         i++) {
        for (uint64_t at = 0; section.flags & SHF_WRITE && i < 64 && at < 64; at += 8)
            free(dwarf_member(dwarf, section.address + at, at));
        if (!(section.flags & SHF_EXECINSTR))
            continue;
        probed++;
        for (uint64_t k = 0; k < PROBES_PER_SECTION; k++)
            probe(dwarf, section.address + section.size * k / PROBES_PER_SECTION);
    }
    touch(dwarf_warning(dwarf));
    dwarf_free(dwarf);
    return 0;
}
