#include "runtime/sample/pipe_wait.h"

#include "runtime/base/sys.h"
#include "runtime/base/text.h"

#include <fcntl.h>
#include <string.h>

bool is_pipe_wait(int tid, uint64_t number, uint64_t argument)
{
    if (number != SYS_read && number != SYS_readv && number != SYS_write && number != SYS_writev)
        return false;
    /* The caller has a descriptor table of its own.  To read the link touches no file system that
       could hang, as stat might.  */
    struct text path = TEXT_OF_SIZE(64);
    text_add(&path, "/proc/self/task/");
    text_add_number(&path, (uint64_t)tid);
    text_add(&path, "/fd/");
    text_add_number(&path, (uint32_t)argument);
    char link[sizeof "pipe:"] = "";
    SYS(readlinkat, AT_FDCWD, path.string, link, sizeof link - 1);
    return strcmp(link, "pipe:") == 0;
}
