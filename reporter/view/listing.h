/* What the two forms of -A share: whole files in view_source.c, and their costly parts in
   view_hot_source.c.  */
#ifndef REPORTER_VIEW_LISTING_H
#define REPORTER_VIEW_LISTING_H

#include "reporter/analysis/line_costs.h"
#include "reporter/view/source.h"
#include "reporter/view/view.h"

/* The file's name, with REMARK after it, and the headings of the columns.  */
void listing_put_heading(const struct report *report, const struct source *source,
                         const char *remark);

/* Lines FIRST to LAST of FILE with their figures.  Of line 0 and of those past the end of SOURCE,
   only the ones that have figures.  */
void listing_put_lines(const struct report *report, const struct file_cost *file,
                       const struct source *source, uint32_t first, uint32_t last);

/* Warn if SOURCE does not seem to be what FILE was compiled from.  */
void listing_check_age(const struct report *report, const struct file_cost *file,
                       const struct source *source);

/* Print the costly lines among COSTS, which are TALLY's, and the lines around them.  READABLE holds
   a key (name, 0) for each file that has source.  Returns whether there were any.  */
bool view_hot_source(const struct report *report, const struct tally *tally,
                     const struct line_costs *costs, const struct map *readable);

#endif
