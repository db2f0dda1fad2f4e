/* The report and its sections, a file each, and what they share with the exports.  */
#ifndef REPORTER_VIEW_VIEW_H
#define REPORTER_VIEW_VIEW_H

#include "reporter/analysis/tally.h"
#include "reporter/options/options.h"

#include <stdio.h>

struct report {
    const struct options *options;
    const struct profile *profile;
    FILE *out;     /* main checks it for write errors */
    bool terminal; /* OUT is one: shorten long names */
    bool colour;
    /* What to show one by one: the threads with --per-thread, else the processes with
       --per-process, else the profile's whole alone.  */
    const struct part *parts;
    size_t part_count;
};

/* Whole outputs.  Each returns mtgprof's exit status, having explained any failure on standard
   error.  All but the first see to --format themselves.  */
int view_text(const struct report *report);
int view_timeline(const struct report *report);
int view_imbalance(const struct report *report);
int view_scaling(const struct report *report);
int view_locks(const struct report *report);
int view_diff(const struct report *report, struct profile *old);

/* Sections of the text report, for the whole profile or for one part of it.  */
void view_lines(const struct report *report, const struct tally *tally);   /* -l; TALLY_UNCUT */
void view_waiting(const struct report *report, const struct tally *tally); /* TALLY_UNCUT */
void view_by(const struct report *report, const struct tally *tally);      /* TALLY_UNCUT */
void view_tree(const struct report *report, const struct tally *tally);    /* TALLY_WHOLE */
bool view_callers(const struct report *report, const struct tally *tally); /* TALLY_WHOLE */
bool view_source(const struct report *report, const struct tally *tally);  /* -A; TALLY_WHOLE */

/* --by=program, for the sum of COUNT PARTS, of which TALLY is the TALLY_UNCUT.  */
void view_by_program(const struct report *report, const struct tally *tally,
                     const struct part *const *parts, size_t count);

/* The sections in gprof's layout: the flat profile and call graph if asked for here, and what -C,
   -r and -R ask for.  TALLY_GRAPH.  */
bool view_tables(const struct report *report, const struct tally *tally, bool flat, bool graph);

/* What heads the text report: what was measured, and how well.  */
void view_header(const struct report *report);

/* Part of that: the idle threads that are left out, if any.  */
void view_idle(const struct report *report);

/* A short header: the stretch, if there is one, user and system time, and the profile's notes,
   unless the report goes to a terminal.  */
void view_notes(const struct report *report);

/* For a title: such as " (1.20 s user, 0.31 s system)", or "" if unknown; to be freed.  */
char *view_cpu_split(const struct profile *profile);

/* For a title: such as " from 1.000 s to 1.200 s", or "" for a whole run; to be freed.  */
char *view_stretch(const struct profile *profile);

/* Whether the report's parts are threads or processes, rather than the whole.  */
bool view_is_split(const struct report *report);

/* A function's NAME, shortened on a terminal unless --full-names; to be freed.  */
char *view_shorten(const struct report *report, const char *name);

/* NAME, which stands for FUNCTION, with " (inline)" where due, and with its program if there are
   several; to be freed.  It is still the user's text.  */
char *view_decorate(const struct profile *profile, uint32_t function, const char *name);

/* The same for FUNCTION's whole name.  */
char *view_label(const struct profile *profile, uint32_t function);

/* The same without the program, and shortened on a terminal.  */
char *view_short_label(const struct report *report, uint32_t function);

/* The same as the text report shows it: safe to print, with its object unless that is the only
   program, and its file and line under --inline-file-names.  */
char *view_name(const struct report *report, uint32_t function);

/* Print BEFORE and then that name.  */
void view_put_name(const struct report *report, const char *before, uint32_t function);

/* Print " at FILE:LINE" for LOCATION, which has a file.  */
void view_put_place(const struct report *report, const struct location *location);

/* FILE as the text report shows it: without its directory, unless -L.  Still the user's text.  */
const char *view_file(const struct report *report, const char *file);

enum style {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_HOT,
    STYLE_FAINT,
    STYLE_WARNING
};

/* What to print to switch to STYLE; "" without colour.  */
const char *view_style(const struct report *report, enum style style);

/* TITLE as a section's heading, and a blank line.  */
void view_heading(const struct report *report, const char *title);

/* PROSE after a blank line, unless -b.  */
void view_explain(const struct report *report, const char *prose);

/* PART as a percentage of WHOLE, or 0 if that is 0.  */
double view_percent(double part, double whole);

#endif
