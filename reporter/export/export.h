/* The values of --format other than text, a file each.  Each returns mtgprof's exit status,
   having explained any failure on standard error.  */
#ifndef REPORTER_EXPORT_EXPORT_H
#define REPORTER_EXPORT_EXPORT_H

#include "reporter/view/view.h"

int export_json(const struct report *report);
int export_csv(const struct report *report);
int export_folded(const struct report *report);
int export_svg(const struct report *report);
int export_html(const struct report *report);
int export_dot(const struct report *report);
int export_callgrind(const struct report *report);
int export_pprof(const struct report *report);
int export_speedscope(const struct report *report);
int export_firefox(const struct report *report);

#endif
