/* What the two charts of --timeline share.  */
#ifndef REPORTER_VIEW_VIEW_TIMELINE_H
#define REPORTER_VIEW_VIEW_TIMELINE_H

#include "reporter/analysis/phases.h"
#include "reporter/view/view.h"

/* How many digits after the point a time needs, among slices of WIDTH.  */
int view_timeline_digits(double width);

/* A lane for each of the report's threads or processes.  SELECTED is from tally_selection.  */
void view_lanes(const struct report *report, const bool *selected);

#endif
