#include "runtime/process/go_program.h"

#include "runtime/base/diag.h"
#include "runtime/base/settings.h"
#include "runtime/base/sys.h"
#include "runtime/objects/object.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

__attribute__((weak)) uintptr_t arch_find_go_exit(uintptr_t low, uintptr_t high)
{
    (void)low;
    (void)high;
    return 0;
}

__attribute__((weak)) void arch_divert_go_exit(uintptr_t address, void (*replacement)(int status))
{
    (void)address;
    (void)replacement;
}

bool go_program_lacks_libc(void)
{
    const struct image *image = &objects_executable()->image;
    if (!image->is_go || !image->has_interpreter)
        return false;
    for (const ElfW(Dyn) *at = (const void *)image->dynamic; at && at->d_tag; at++)
        if (at->d_tag == DT_NEEDED)
            return false;
    return true;
}

void go_program_catch_exit(void (*exit_now)(int status))
{
    const struct image *image = &objects_executable()->image;
    if (!image->is_go)
        return;
    uintptr_t address = arch_find_go_exit(image->code.low, image->code.high);
    uintptr_t page_size = getauxval(AT_PAGESZ);
    uintptr_t page = address & -page_size;
    if (address && SYS(mprotect, page, page_size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
        arch_divert_go_exit(address, exit_now);
        SYS(mprotect, page, page_size, PROT_READ | PROT_EXEC);
    } else if (!settings.flush_ns) {
        DIAG("this Go program will end without a profile; MCOUNTMT_FLUSH=1 writes one a second");
    }
}
