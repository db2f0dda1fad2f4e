/* One profile from all the images of a run.  LEAD is the image whose executable gmon.out is for. */
#ifndef REPORTER_RUN_KEEP_H
#define REPORTER_RUN_KEEP_H

#include "reporter/run/spool.h"

/* Fill the empty buffers GMON and COMPANION.  False after a message.  */
bool keep_build(struct buffer *gmon, struct buffer *companion, const struct spool *spool,
                const struct spooled *lead);

/* Write them under the name that the runtime would have given LEAD's profile.  If that fails they
   go among the temporary files, and NOTES says so.  Returns the path, to be freed, or NULL after a
   message.  */
char *keep_write(const struct buffer *gmon, const struct buffer *companion,
                 const struct spool *spool, const struct spooled *lead, struct string_set *notes);

#endif
