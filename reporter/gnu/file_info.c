/* -i.  Scripts read these lines, so they are GNU gprof's.  */
#include "reporter/gnu/driver.h"
#include "reporter/gnu/records.h"
#include "reporter/util/alloc.h"
#include "reporter/util/text.h"

static bool put_counts(void *context, struct input *input, const struct record_counts *counts)
{
    static const char *const kinds[] = {[GMON_HISTOGRAM] = "histogram",
                                        [GMON_ARC] = "call-graph",
                                        [GMON_BLOCKS] = "basic-block count"};
    FILE *out = context;
    fputs("File `", out);
    text_put(out, input->path);
    fprintf(out, "' (version %u) contains:\n", counts->version);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        fprintf(out, "\t%llu %s record%s\n", (unsigned long long)counts->of_kind[i], kinds[i],
                counts->of_kind[i] == 1 ? "" : "s");
    return true;
}

bool gnu_file_info(const struct options *options, FILE *out)
{
    struct records records;
    bool ok = records_init(&records, options, RATE_MULTIPLE, put_counts, out);
    records_fini(&records);
    return ok;
}
