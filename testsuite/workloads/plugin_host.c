/* Usage: app keep|close PLUGIN...  Run each plugin on a new thread, and print its address.  */
#include "workload.h"

#include <dlfcn.h>

static void (*entry)(void);

KEEP void *run_plugin(void *unused)
{
    entry();
    return unused;
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        if (!plugin)
            fprintf(stderr, "%s\n", dlerror());
        CHECK(plugin != NULL);
        entry = (void (*)(void))dlsym(plugin, "plugin_main");
        printf("%p\n", (void *)entry);
        run_threads(1, run_plugin);
        run_plugin(NULL);
        CHECK(MODE("keep") || dlclose(plugin) == 0);
    }
    return 0;
}
