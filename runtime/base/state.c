#include "runtime/base/state.h"

struct state state;
