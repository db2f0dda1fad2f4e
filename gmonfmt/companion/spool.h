/* The spool: a private directory in which the processes of mtgprof --run leave their images.
   Each file is called PID.START, and holds one image that is tied to no gmon.out.  */
#ifndef GMONFMT_COMPANION_SPOOL_H
#define GMONFMT_COMPANION_SPOOL_H

/* The environment variable that holds the spool's absolute path.  */
#define SPOOL_VARIABLE "MCOUNTMT_RUN"

/* A process that cannot write its file leaves an empty one, which needs no space.  Its name goes on
   with this and the errno.  */
#define SPOOL_FAILURE_MARK ".error"

#endif
