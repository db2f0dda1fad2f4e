/* State machines whose states end in a call through a pointer, which -O2 turns into a jump.  */
#include "workload.h"

struct machine {
    void (*volatile next)(struct machine *);
    volatile int steps;
};

#define STATE(name, choice)                                                                        \
    KEEP static void name(struct machine *machine)                                                 \
    {                                                                                              \
        choice;                                                                                    \
        if (--machine->steps > 0)                                                                  \
            machine->next(machine);                                                                \
    }

/* main calls state_a and `stored` once; jumps do the rest.  Only code takes their addresses.  */
static void state_b(struct machine *machine);
STATE(state_a, machine->next = state_b)
STATE(state_b, machine->next = state_a)
STATE(stored, )

/* Only data has the addresses of these.  */
STATE(listed, )
STATE(method, )
static struct machine listed_machine = {listed, 20}, method_machine = {method, 30};

/* The calls of `last` account for every jump of `relay`, so that none can have led back.  */
KEEP static void last(struct machine *machine)
{
    machine->steps = 0;
}
STATE(relay, machine->next = last)

/* No pointer to it exists, so it is of no matter that its jumps cannot be accounted for.  */
STATE(direct, )

int main(void)
{
    struct machine machine = {NULL, 100};
    state_a(&machine);
    machine = (struct machine){stored, 10};
    stored(&machine);
    listed(&listed_machine);
    method_machine.next(&method_machine);
    for (volatile int i = 0; i < 40; i++) {
        machine = (struct machine){relay, 2};
        relay(&machine);
        direct(&machine);
    }
    return 0;
}
