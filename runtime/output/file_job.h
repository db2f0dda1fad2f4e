/* Work with files, out of the program's sight.  */
#ifndef RUNTIME_OUTPUT_FILE_JOB_H
#define RUNTIME_OUTPUT_FILE_JOB_H

#include <stdbool.h>

/* Call JOB(DATA) on a side thread, and wait until that is gone.  The job has descriptors to spare
   even if the program has none, takes none of the program's numbers, and cannot use DIAG.  False if
   no thread was to be had.  Context: the control lock's holder.  */
bool file_job_run(void (*job)(void *data), void *data);

/* False if the calling thread can do such work itself: it is the only one, and has a descriptor to
   spare.  Context: signals blocked.  */
bool file_job_is_needed(void);

/* Context: start-up.  */
void file_job_init(void);

#endif
