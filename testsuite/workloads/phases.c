/* Usage: app STEP...  Each step is a control call, or one of the phases a, b and c.  In a phase, a
   thread that is already running and a new one each make 1000 calls and use 0.1 s.  */
#include "workload.h"

#include <mcountmt.h>
#include <stdatomic.h>

void moncontrol(int mode);
void monstartup(unsigned long low, unsigned long high);
void _mcleanup(void);
extern char __executable_start[], etext[];

static pthread_barrier_t turn;
static void *(*phase)(void *);
static atomic_int meddlers;

KEEP void step(void)
{
    FENCE();
}

typedef void *result_t;

#define DEFINE_PHASE(name)                                                                         \
    KEEP result_t name(void *unused)                                                               \
    {                                                                                              \
        for (int i = 0; i < 1000; i++)                                                             \
            step();                                                                                \
        BURN(0.1);                                                                                 \
        return unused;                                                                             \
    }

DEFINE_PHASE(a)
DEFINE_PHASE(b)
DEFINE_PHASE(c)

static void *veteran(void *unused)
{
    for (;;) {
        pthread_barrier_wait(&turn);
        phase(unused);
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

static void run_phase(void *(*next)(void *))
{
    phase = next;
    pthread_barrier_wait(&turn);
    run_threads(1, next);
    pthread_barrier_wait(&turn);
}

/* Half the threads use the controls at once, while the others make calls.  */
static void *meddle(void *index)
{
    if ((long)index % 2 == 1) {
        while (meddlers > 0)
            step();
        return NULL;
    }
    for (int i = 0; i < 20; i++) {
        mcountmt_stop();
        mcountmt_reset();
        mcountmt_start();
        CHECK(mcountmt_dump("meddled") == 0);
    }
    meddlers--;
    return NULL;
}

static void take_step(const char *word)
{
    if (strlen(word) == 1)
        run_phase(*word == 'a' ? a : *word == 'b' ? b : c);
    else if (strcmp(word, "start") == 0)
        mcountmt_start();
    else if (strcmp(word, "stop") == 0)
        mcountmt_stop();
    else if (strcmp(word, "reset") == 0)
        mcountmt_reset();
    else if (strncmp(word, "moncontrol=", 11) == 0)
        moncontrol(word[11] == '1');
    else if (strcmp(word, "monstartup") == 0)
        monstartup((unsigned long)__executable_start, (unsigned long)etext);
    else if (strcmp(word, "_mcleanup") == 0)
        _mcleanup();
    else if (strncmp(word, "dump", 4) == 0)
        printf("%d\n", mcountmt_dump(word[4] == '=' ? word + 5 : NULL) == 0 ? 0 : errno);
    else if (strcmp(word, "meddle") == 0)
        run_threads(2 * (atomic_fetch_add(&meddlers, 3) + 3), meddle);
    else
        raise(SIGKILL);
}

int main(int argc, char **argv)
{
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&(pthread_t){0}, NULL, veteran, NULL);
    for (int i = 1; i < argc; i++)
        take_step(argv[i]);
    return 0;
}
