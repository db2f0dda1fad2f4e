/* --summary: what a person needs first, on one screen.  */
#ifndef REPORTER_SUMMARY_SUMMARY_H
#define REPORTER_SUMMARY_SUMMARY_H

#include "reporter/view/view.h"

/* The load_flags of the profile to be summarised.  */
unsigned summary_load_flags(const struct options *options);

/* Print the summary, and then the messages that diag_hold has kept, which share its screen. Returns
   mtgprof's exit status.  */
int summary_print(const struct report *report);

#endif
