/* Usage: app PLUGIN...  Load all the plugins, and call plugin number N, from 1, N times on each of
   two threads.  With -DPLUGIN, the plugin, which has OWN_TLS bytes of thread-local data.  */
#include "workload.h"

#include <dlfcn.h>

#ifdef PLUGIN
_Thread_local char own_data[OWN_TLS];

KEEP void step(void)
{
    own_data[0]++;
}
#else
static void (*steps[1000])(void);

static void *call_all(void *unused)
{
    for (int number = 1; steps[number]; number++)
        for (int i = 0; i < number; i++)
            steps[number]();
    return unused;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        if (!plugin)
            fprintf(stderr, "%s\n", dlerror());
        CHECK(plugin != NULL);
        steps[i] = (void (*)(void))dlsym(plugin, "step");
    }
    run_threads(2, call_all);
    return 0;
}
#endif
