/* Usage: where OBJECT [SYSROOT] < ADDRESSES
   For each hexadecimal address, a line with the DWARF reader's frames, innermost first.  Each
   frame is QUALIFIER|NAME|FILE|LINE and a tab.  A warning goes to standard error.  */
#include "reporter/dwarf/dwarf.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_frame(const struct dwarf_frame *frame)
{
    const char *name = frame->linkage_name ? frame->linkage_name : frame->name;
    printf("%s|%s|%s|%" PRIu32 "\t", frame->qualifier, name ? name : "",
           frame->place.file ? frame->place.file : "", frame->place.line);
}

int main(int argc, char **argv)
{
    static struct dwarf_frame frames[DWARF_MAX_FRAMES];
    if (argc < 2)
        return EXIT_FAILURE;
    struct dwarf *dwarf = dwarf_new(argv[1], argv[2]);
    for (char text[32]; fgets(text, sizeof text, stdin); putchar('\n')) {
        size_t count = dwarf_frames(dwarf, strtoull(text, NULL, 16), true, frames);
        for (size_t i = 0; i < count; i++)
            print_frame(&frames[i]);
    }
    if (dwarf_warning(dwarf))
        fprintf(stderr, "%s\n", dwarf_warning(dwarf));
    dwarf_free(dwarf);
    return EXIT_SUCCESS;
}
