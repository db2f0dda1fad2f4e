/* Functions' names for the boxes of a picture.  */
#ifndef REPORTER_EXPORT_LABEL_H
#define REPORTER_EXPORT_LABEL_H

#include "reporter/model/profile.h"

/* view_label, shortened to about WIDTH columns unless --full-names; to be freed.  */
char *label_within(const struct profile *profile, uint32_t function, unsigned width);

#endif
