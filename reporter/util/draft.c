#include "reporter/util/draft.h"

#include "reporter/util/alloc.h"
#include "reporter/util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

int draft_write(char **draft, const char *path, const struct buffer *bytes, uint64_t tag)
{
    /* A rename would replace a device.  */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EEXIST;
    const char *base = text_base_name(path);
    *draft = xformat("%.*s.%s.%" PRIx64 ".tmp", (int)(base - path), path, base, tag);
    FILE *file = fopen(*draft, "wbx");
    if (!file)
        return errno;
    int error = fwrite(bytes->data, 1, bytes->size, file) == bytes->size ? 0 : errno;
    return fclose(file) == 0 || error ? error : errno;
}
