/* What a run's profile lacks, and why.  */
#ifndef REPORTER_RUN_EXPLAIN_H
#define REPORTER_RUN_EXPLAIN_H

#include "reporter/run/launch.h"
#include "reporter/run/spool.h"

/* Add to NOTES how the command ended and what was not seen.  If SPOOL is empty, they say why.  */
void explain_run(struct string_set *notes, const struct launch *launch, const struct spool *spool);

#endif
