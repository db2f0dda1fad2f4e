/* The keeper writes the profiles of a process that has changed its user or root directory, and of
   the children that this forks afterwards.  It is a process of its own, forked just before the
   change, so that the program keeps no descriptor, thread or memory with the old rights.  It takes
   no names from the program: all that it can be asked for is to write a profile under the usual
   name, and to read the executable if anybody may.

   This is the program's side; keeper_process.c is the other.  Context: the control lock's holder.
 */
#ifndef RUNTIME_OUTPUT_KEEPER_H
#define RUNTIME_OUTPUT_KEEPER_H

#include "gmonfmt/base/buffer.h"

bool keeper_is_present(void);

/* Context: a file job, when there is no keeper.  */
void keeper_start(void);

/* Like files_write_pair, to the path that paths_in_start_directory gives.  */
long keeper_write_pair(const struct buffer *gmon, const struct buffer *companion);

/* Empty on failure.  */
struct buffer keeper_read_executable(void);

/* Do without the keeper from now on.  If no other process needs it, it ends, and is reaped.  */
void keeper_leave(void);

/* Context: start-up.  */
void keeper_init(void);

#endif
