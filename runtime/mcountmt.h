/* Control the profiler from the profiled program; see mcountmt(3).  Link with -lmcountmt.
   Each function acts on the whole process, and may be called from any thread.  */
#ifndef MCOUNTMT_H
#define MCOUNTMT_H

#ifdef __cplusplus
extern "C" {
#endif

/* Record calls and time, as from start-up unless MCOUNTMT_PAUSED=1.  */
void mcountmt_start(void);

/* Record nothing until mcountmt_start.  What was recorded is kept.  */
void mcountmt_stop(void);

/* Discard what has been recorded.  */
void mcountmt_reset(void);

/* Write the profile so far to PATH, or to the usual path if that is NULL, and its companion beside
   it.  Recording goes on.  Returns 0, or -1 with errno set.  */
int mcountmt_dump(const char *path);

#ifdef __cplusplus
}
#endif

#endif
