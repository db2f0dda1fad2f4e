/* A run's files as gmonfmt reads tail calls from them: their code, the functions that they import
   from each other, and their debug info.  */
#ifndef REPORTER_LOAD_PROGRAM_H
#define REPORTER_LOAD_PROGRAM_H

#include "reporter/load/load_thread.h"

struct program program_of(struct run *run);

#endif
