/* --format=folded: a line for each stack, "outer;inner MICROSECONDS".  */
#include "reporter/analysis/visit.h"
#include "reporter/export/export.h"
#include "reporter/util/text.h"

#include <inttypes.h>
#include <stdlib.h>

static void put_frame(FILE *out, const char *name, char after)
{
    text_put_replacing(out, name, ";", (const char *const[]){"\\x3b"});
    putc(after, out);
}

static void put_stack(const struct report *report, const struct visit *visit)
{
    for (uint32_t depth = 1; depth <= visit->node->depth; depth++) {
        char *label = view_label(report->profile, visit->tree->nodes[visit->path[depth]].function);
        put_frame(report->out, label, depth < visit->node->depth ? ';' : ' ');
        free(label);
    }
}

int export_folded(const struct report *report)
{
    for (size_t i = 0; i < report->part_count; i++) {
        struct tally tally;
        tally_init(&tally, report->profile, &report->parts[i], TALLY_EXPORT);
        for (struct visit visit = visit_start(&tally.tree); visit_next(&visit);) {
            uint64_t time = cost_microseconds(visit.node->self);
            if (time == 0)
                continue;
            if (view_is_split(report))
                put_frame(report->out, report->parts[i].label, ';');
            put_stack(report, &visit);
            fprintf(report->out, "%" PRIu64 "\n", time);
        }
        tally_fini(&tally);
    }
    return EXIT_SUCCESS;
}
