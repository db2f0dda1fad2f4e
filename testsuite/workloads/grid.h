/* A thousand callers and a thousand callees, for up to a million arcs.  */
#ifndef GRID_H
#define GRID_H

enum {
    GRID_SIZE = 1000
};

/* Entry N is caller_NNN, which calls callee_FIRST and those after it, COUNT in all.  */
extern void (*const grid_callers[GRID_SIZE])(long first, long count);

#endif
