/* The first step of a tally: a record added up, unsorted and unfiltered but for -k.  */
#ifndef REPORTER_ANALYSIS_TALLY_SUM_H
#define REPORTER_ANALYSIS_TALLY_SUM_H

#include "reporter/analysis/tally.h"

/* Fill in TALLY's rows, arcs, lines and sites, and its two indexes.  SPECS, unless NULL, may delete
   arcs.  */
void tally_sum(struct tally *tally, const struct record *record, const struct symspecs *specs);

/* The index of FUNCTION's row, which is added if it is new.  */
uint32_t tally_add_row(struct tally *tally, uint32_t function);

#endif
