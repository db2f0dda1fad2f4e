/* A forked child that calls exec after little work writes no files.  It leaves its companion image
   on a tray, in memory that it shares with an ancestor, the tray's owner, whose profile then holds
   the image too.  Async-signal-safe.  */
#ifndef RUNTIME_OUTPUT_HANDOVER_H
#define RUNTIME_OUTPUT_HANDOVER_H

#include "gmonfmt/companion/companion_read.h"

/* Context: any thread, about to fork.  */
void handover_before_fork(void);

/* Put the finished IMAGE on the tray.  False if the owner has ended or the tray is full: the caller
   must then write a profile, for which handover_take gives it what filled the tray.
   Context: the control lock's holder.  */
bool handover_give(const struct buffer *image);

/* All the images, back to back, that belong in this process's profile with that ENDING.  They last
   until the next call.  Context: the control lock's holder.  */
struct companion_image handover_take(enum companion_ending ending);

/* Context: the child of a fork.  */
void handover_after_fork(void);

#endif
