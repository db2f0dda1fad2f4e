#include "reporter/run/watch.h"

#include "reporter/util/alloc.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_ANCESTORS = 1000,
    /* Of /proc/PID/stat, as proc(5) numbers them.  */
    FIELD_PARENT = 4,
    FIELD_USER_TIME = 14,
    FIELD_SYSTEM_TIME,
    FIELD_REAPED_USER_TIME,
    FIELD_REAPED_SYSTEM_TIME,
    FIELD_BIRTH = 22
};

struct status {
    char line[1024];
    const char *name;
    uint64_t fields[FIELD_BIRTH + 1];
};

static bool read_status(struct status *status, uint64_t pid)
{
    char *path = xformat("/proc/%lu/stat", (unsigned long)pid);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return false;
    status->line[fread(status->line, 1, sizeof status->line - 1, file)] = '\0';
    fclose(file);
    char *name = strchr(status->line, '('), *at = strrchr(status->line, ')');
    if (!name || !at || strlen(at) < sizeof ") S")
        return false;
    *at = '\0';
    status->name = name + 1;
    at += strlen(") S");
    for (int field = FIELD_PARENT; field <= FIELD_BIRTH; field++)
        status->fields[field] = strtoull(at, &at, 10);
    return true;
}

enum kinship {
    KIN_UNKNOWN, /* an ancestor ended as we looked */
    KIN_STRANGER,
    KIN_DESCENDANT
};

static enum kinship kinship_of(const struct watch *watch, uint64_t pid, struct status status)
{
    uint64_t self = (uint64_t)getpid();
    for (int depth = 0; depth < MOST_ANCESTORS; depth++) {
        uint64_t parent = status.fields[FIELD_PARENT];
        if (!parent || map_get(&watch->disowned, pid, status.fields[FIELD_BIRTH]))
            return KIN_STRANGER;
        if (parent == self)
            return KIN_DESCENDANT;
        pid = parent;
        if (!read_status(&status, pid))
            break;
    }
    return KIN_UNKNOWN;
}

static void note(struct watch *watch, uint32_t pid, const struct status *status)
{
    uint32_t *number = map_at(&watch->index, pid, status->fields[FIELD_BIRTH]);
    if (!*number) {
        APPEND(watch->items, watch->count)->pid = pid;
        *number = (uint32_t)watch->count;
    }
    struct sighting *sighting = &watch->items[*number - 1];
    char *link = xformat("/proc/%lu/exe", (unsigned long)pid), path[PATH_MAX] = "";
    bool has_path = readlink(link, path, sizeof path - 1) > 0;
    free(link);
    if (has_path || !sighting->program)
        sighting->program = string_set_keep(&watch->programs, has_path ? path : status->name);
    const uint64_t *fields = status->fields;
    double ticks = (double)sysconf(_SC_CLK_TCK);
    sighting->seconds = (double)(fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME]) / ticks;
    sighting->reaped_seconds =
        (double)(fields[FIELD_REAPED_USER_TIME] + fields[FIELD_REAPED_SYSTEM_TIME]) / ticks;
    sighting->running = true;
}

size_t watch_look(struct watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        watch->items[i].running = false;
    /* Strangers are read only once.  A reused process ID comes with a new inode.  */
    struct map strangers = {0};
    size_t running = 0;
    DIR *directory = opendir("/proc");
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        struct status status;
        enum kinship kinship = KIN_UNKNOWN;
        if (map_get(&watch->strangers, pid, entry->d_ino))
            kinship = KIN_STRANGER;
        else if (pid && read_status(&status, pid))
            kinship = kinship_of(watch, pid, status);
        if (kinship == KIN_STRANGER)
            *map_at(&strangers, pid, entry->d_ino) = 1;
        else if (kinship == KIN_DESCENDANT)
            note(watch, pid, &status);
        running += kinship == KIN_DESCENDANT;
    }
    if (directory)
        closedir(directory);
    map_fini(&watch->strangers);
    watch->strangers = strangers;
    return running;
}

void watch_disown(struct watch *watch)
{
    watch_look(watch);
    struct map known = watch->index;
    watch->index = (struct map){0};
    watch_fini(watch);
    *watch = (struct watch){.disowned = known};
}

void watch_fini(struct watch *watch)
{
    free(watch->items);
    map_fini(&watch->index);
    map_fini(&watch->strangers);
    map_fini(&watch->disowned);
    string_set_fini(&watch->programs);
}
