#include "runtime/base/proc_file.h"

#include "runtime/base/sys.h"

#include <fcntl.h>
#include <string.h>

enum {
    /* Of /proc/PID/stat, as proc(5) numbers them.  */
    FIELD_NAME = 2,
    FIELD_PARENT = 4,
    FIELD_BIRTH = 22
};

int proc_own_pid(void)
{
    char link[16] = "";
    SYS(readlinkat, AT_FDCWD, "/proc/self", link, sizeof link - 1);
    const char *digits = link;
    uint64_t pid = 0;
    return text_parse_number(&digits, 10, &pid) ? (int)pid : 0;
}

void proc_path(struct text *path, int pid, const char *name)
{
    text_add(path, "/proc/");
    text_add_number(path, (uint64_t)pid);
    text_add(path, "/");
    text_add(path, name);
}

struct search {
    char separator;
    const char *start;
    const char *wanted; /* the part of START still to come; NULL in an item that differs */
    struct text *value;
    bool in_value;
};

/* Returns whether the value is complete.  */
static bool take_byte(struct search *search, char byte)
{
    if (search->wanted && !*search->wanted) {
        bool was_in_value = search->in_value;
        search->in_value = true;
        if (byte == search->separator)
            return was_in_value;
        text_add_bytes(search->value, &byte, 1);
    } else if (byte == search->separator) {
        search->wanted = search->start;
    } else if (search->wanted) {
        search->wanted = byte == *search->wanted ? search->wanted + 1 : NULL;
    }
    return false;
}

bool proc_find(const char *path, char separator, const char *start, struct text *value)
{
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct search search = {separator, start, start, value, false};
    char block[1024];
    bool complete = false;
    for (long size; !complete && (size = SYS(read, fd, block, sizeof block)) > 0;)
        for (long i = 0; !complete && i < size; i++)
            complete = take_byte(&search, block[i]);
    SYS(close, fd);
    return search.in_value;
}

struct proc_stat proc_stat(int pid)
{
    /* The main thread's file, since the process's adds up all threads, and qemu makes it up.  */
    struct text path = TEXT_OF_SIZE(64);
    proc_path(&path, pid, "task/");
    text_add_number(&path, (uint64_t)pid);
    text_add(&path, "/stat");
    struct text line = TEXT_OF_SIZE(512);
    proc_find(path.string, '\0', "", &line);

    struct proc_stat stat = {0};
    const char *at = strrchr(line.string, ')');
    for (int field = FIELD_NAME + 1; at && field <= FIELD_BIRTH && (at = strchr(at, ' '));
         field++) {
        uint64_t number = 0;
        at++;
        if (field == FIELD_PARENT && text_parse_number(&at, 10, &number))
            stat.parent = (int)number;
        else if (field == FIELD_BIRTH && text_parse_number(&at, 10, &number))
            stat.birth = number;
    }
    return stat;
}
