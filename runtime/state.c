#include "runtime/state.h"

struct state state;
