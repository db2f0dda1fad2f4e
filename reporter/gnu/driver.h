/* The jobs that work on gmon.out files themselves, and not on the reporter's model.  Each returns
   false after a message on standard error.  */
#ifndef REPORTER_GNU_DRIVER_H
#define REPORTER_GNU_DRIVER_H

#include "reporter/options/options.h"

#include <stdio.h>

/* --gnu: print the tables, counts and link orders that OPTIONS ask for, by GNU gprof's rules.  */
bool gnu_report(const struct options *options, FILE *out);

/* -i: count the records of each profile.  */
bool gnu_file_info(const struct options *options, FILE *out);

/* -s: write the sum of the profiles to gmon.sum and, unless --gnu, their companions to mtgmon.sum.
 */
bool gnu_write_sum(const struct options *options);

#endif
