#include "reporter/export/label.h"

#include "reporter/util/shorten.h"
#include "reporter/view/view.h"

#include <stdlib.h>
#include <string.h>

char *label_within(const struct profile *profile, uint32_t function, unsigned width)
{
    const struct function *named = &profile->functions[function];
    if (profile->options->full_names || named->name[0] == '<' || strlen(named->name) <= width)
        return view_label(profile, function);
    char *name = shorten_types(named->name, width);
    char *label = view_decorate(profile, function, shorten_scopes(name, width));
    free(name);
    return label;
}
