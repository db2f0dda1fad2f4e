/* What the environment asks for; mcountmt(7) describes the variables.  */
#ifndef RUNTIME_BASE_SETTINGS_H
#define RUNTIME_BASE_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct settings {
    bool secure; /* setuid or the like: nothing was read */
    bool wall_clock;
    bool tick_only;
    bool raw_gmon;
    bool paused;
    bool has_prefix;
    bool has_spool;    /* of mtgprof --run; PATTERN is then its path */
    uint32_t rate_hz;  /* 0 for the default */
    uint64_t flush_ns; /* 0 for never */
    int dump_signal;   /* 0 for none */
    int32_t rank;      /* -1 outside a launcher's job */
    uint32_t job_size; /* 0 if unknown */
    bool one_of_many;  /* the job has other ranks */
    const char *rank_variable;
    char host[72];
    char pattern[PATH_MAX]; /* empty if unset */
    char prefix[PATH_MAX];
    char start_directory[PATH_MAX]; /* empty if unknown */
};

extern struct settings settings;

/* A bad value gets one line on stderr and the default.  Context: start-up.  */
void settings_init(void);

/* The value of a variable, or NULL.  Context: start-up.  */
const char *settings_variable(const char *name);

/* Read GMON_OUT_PREFIX again: as with glibc, a program may set it for itself.  */
void settings_reread_prefix(void);

#endif
