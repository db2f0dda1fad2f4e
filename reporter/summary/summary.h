/* --summary: what a person needs first, on one screen.  */
#ifndef REPORTER_SUMMARY_SUMMARY_H
#define REPORTER_SUMMARY_SUMMARY_H

#include "reporter/view/view.h"

/* Print the summary, and then the messages that diag_hold has kept, which share its screen.  The
   profile needs LOAD_LINES, and has more to say with LOAD_PEERS and LOAD_TIMELINE.  Returns
   mtgprof's exit status.  */
int summary_print(const struct report *report);

#endif
