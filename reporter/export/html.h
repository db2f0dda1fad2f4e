/* What the files that write the page's JSON share.  html/data.js describes that JSON.  */
#ifndef REPORTER_EXPORT_HTML_H
#define REPORTER_EXPORT_HTML_H

#include "reporter/analysis/locks.h"
#include "reporter/analysis/slices.h"
#include "reporter/analysis/wait_kinds.h"
#include "reporter/export/excerpts.h"

struct page {
    const struct profile *profile;
    FILE *out;
    const char *separator; /* before the next item of the open array, or member of the object */
    bool *used;            /* a flag for each function */
    bool *own;             /* a flag for each location, as blame_init takes */
    struct excerpts excerpts;
};

/* html_writer.c.  A value follows html_key, or is an item of the open array.  BRACKET is one of
   "[]{}".  */
void html_key(struct page *page, const char *key);
void html_open(struct page *page, const char *key, char bracket); /* KEY is NULL in an array */
void html_close(struct page *page, char bracket);
void html_text(struct page *page, const char *text);
void html_own_text(struct page *page, char *text); /* and free it */
void html_number(struct page *page, uint64_t number);
void html_member(struct page *page, const char *key, uint64_t number);
void html_time(struct page *page, struct cost cost);
void html_seconds(struct page *page, double seconds);
void html_calls(struct page *page, uint64_t calls);
void html_function(struct page *page, uint32_t function);
void html_place(struct page *page, struct location location);

/* html_scope.c: the members that the whole and each peer have.  Each table keeps its MOST costliest
   items, whose figures stay exact.  */
void html_scope(struct page *page, const struct part *part, size_t most);

/* The "colours" of TREE's nodes, or of those flagged in KEPT.  */
void html_colours(struct page *page, const struct tree *tree, const struct activity *activities,
                  const bool *kept);

/* The slices of the page's timeline; none if it has no timeline.  */
struct slices html_slices(const struct profile *profile);

/* Members of the profile, a file each.  */
void html_teams(struct page *page);
void html_timeline(struct page *page, const struct locks *locks);
void html_locks(struct page *page, const struct locks *locks);
void html_scaling(struct page *page);

#endif
