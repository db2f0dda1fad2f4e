/* The records of any number of gmon.out files, summed in 64 bits at their own addresses.  */
#ifndef REPORTER_GNU_RECORDS_H
#define REPORTER_GNU_RECORDS_H

#include "gmonfmt/gmon/gmon.h"
#include "reporter/input/input.h"
#include "reporter/options/options.h"
#include "reporter/util/map.h"

/* All the histogram records with one range.  */
struct summed_histogram {
    struct gmon_histogram shape; /* but the rate that counts is the whole sum's */
    struct gmon_bin *bins;       /* those that are not empty, by index */
    size_t count;
};

/* What one file held.  */
struct record_counts {
    uint32_t version; /* 0 for the BSD layouts */
    uint64_t of_kind[GMON_BLOCKS + 1];
};

/* Histograms and arcs keep the order in which they first appear.  */
struct records {
    struct mapped_elf executable;
    struct summed_histogram *histograms; /* disjoint, with one scale and one dimension */
    uint32_t histogram_count;
    uint32_t rate;
    struct gmon_arc *arcs;
    uint32_t arc_count;
    struct buffer blocks; /* basic-block records, as they stand in the files */
    /* The rest is private.  */
    struct map histogram_index, arc_index;
};

/* What to do with histograms of different rates.  */
enum rate_rule {
    RATE_OF_FIRST, /* as GNU gprof: add the counts as they are.  Earns a warning */
    RATE_MULTIPLE  /* scale the counts to the least common multiple */
};

/* Told of each file once its records are added.  Returns false after a message.  */
typedef bool records_visitor(void *context, struct input *input,
                             const struct record_counts *counts);

/* Open the executable and sum the profiles that OPTIONS name.  VISIT may be NULL.  False after a
   message.  Either way, end with records_fini.  */
bool records_init(struct records *records, const struct options *options, enum rate_rule rule,
                  records_visitor *visit, void *context);
void records_fini(struct records *records);

/* How many of gprof's two-byte units of code each of HISTOGRAM's bins covers.  */
static inline double histogram_scale(const struct gmon_histogram *histogram)
{
    uint64_t units = (histogram->high - histogram->low) / 2;
    return (double)units / histogram->bin_count;
}

#endif
