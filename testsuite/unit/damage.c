/* gmonfmt against every way to damage a file, or to run out of memory, of one kind.

   damage gmon FILE POINTER_SIZE BIG_ENDIAN   print each shorter length that is still accepted
   damage companion FILE                      the same, and for its records with no checksum
   damage elf FILE                            the same
   damage bits COMPANION                      print each bit that can be flipped unnoticed
   damage memory COMPANION EXECUTABLE         fail each allocation; print how many there are  */
#include "gmonfmt/companion/companion_read.h"
#include "gmonfmt/gmon/gmon.h"
#include "gmonfmt/gmon/to_gmon.h"
#include "gmonfmt/symbols/elf_file.h"
#include "heap_pages.h"
#include "whole_file.h"

static bool takes_gmon(struct whole_file file, unsigned pointer_size, bool big_endian)
{
    struct gmon_reader reader;
    struct gmon_record record;
    struct parse_error error;
    bool more = gmon_open(&reader, file.data, file.size, pointer_size, big_endian, &error);
    while (more)
        more = gmon_next(&reader, &record, &error);
    return !error.cause;
}

static enum companion_match match_of(struct whole_file file)
{
    struct companion_image image;
    struct parse_error error;
    enum companion_match match = companion_select(&image, file.data, file.size, NULL, 0, &error);
    CHECK((match == COMPANION_MATCHES) == !error.cause);
    return match;
}

static bool takes_records(struct whole_file file)
{
    struct companion_reader reader;
    struct companion_object object;
    struct companion_thread thread;
    struct parse_error error;
    bool more =
        companion_reader_init(&reader, (struct companion_image){file.data, file.size}, &error);
    while (more)
        more = companion_next_object(&reader, &object, &error);
    for (more = !error.cause; more;)
        more = companion_next_thread(&reader, &thread, &error);
    companion_reader_fini(&reader);
    return !error.cause;
}

static bool takes_elf(struct whole_file file)
{
    struct elf_file elf;
    struct parse_error error;
    return elf_open(&elf, file.data, file.size, &error) || !error.cause;
}

static void flip_each_bit(struct whole_file file)
{
    for (size_t bit = 0; bit < 8 * file.size; bit++) {
        file.data[bit / 8] ^= 1 << bit % 8;
        if (match_of(file) == COMPANION_MATCHES)
            printf("%zu\n", bit);
        file.data[bit / 8] ^= 1 << bit % 8;
    }
}

/* Each attempt must fail, or give the very same bytes, and keep no memory.  */
static void fail_each_allocation(struct whole_file companion, struct whole_file executable)
{
    struct to_gmon_input input = {.image = companion.data,
                                  .image_size = companion.size,
                                  .executable = executable.data,
                                  .executable_size = executable.size,
                                  .pointer_size = 8};
    struct buffer right = {0};
    CHECK(companion_to_gmon(&right, &input));
    size_t failing = 0;
    do {
        struct buffer gmon = {0};
        heap_pages_countdown = ++failing;
        if (companion_to_gmon(&gmon, &input))
            CHECK(gmon.size == right.size && memcmp(gmon.data, right.data, right.size) == 0);
        else
            CHECK(heap_pages_countdown == 0);
        buffer_fini(&gmon);
        CHECK(heap_pages_live == 1);
    } while (heap_pages_countdown == 0);
    printf("%zu\n", failing - 1);
    buffer_fini(&right);
    free(executable.data);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    struct whole_file file = read_whole(argv[2]);
    if (MODE("bits")) {
        flip_each_bit(file);
    } else if (MODE("memory")) {
        fail_each_allocation(file, read_whole(argv[3]));
    } else {
        for (size_t size = 0; size < file.size; size++) {
            struct whole_file cut = copy_of(file.data, size);
            CHECK(!MODE("companion") || match_of(cut) == COMPANION_DAMAGED);
            if (MODE("gmon")  ? takes_gmon(cut, (unsigned)NUMBER(3, 8), NUMBER(4, 0))
                : MODE("elf") ? takes_elf(cut)
                              : takes_records(cut))
                printf("%zu\n", size);
            free(cut.data);
        }
    }
    free(file.data);
    return 0;
}
