/* Usage: app THREADS [ROUNDS].  Each thread runs one script in a Duktape heap of its own.
   The interpreter is entered once to evaluate the script, once to call it, and once for each of
   forEach's callbacks: duk_js_execute_bytecode has 2000 * ROUNDS + 2 calls a thread.  */
#include "workload.h"

#include <duktape.h>

#ifdef CALLBACKS_ONLY
/* The same entries and checksum with little else, for an emulator.  */
static const char program[] =
    "(function (rounds) {\n"
    "  var checksum = 10946 * rounds, orders = [];\n"
    "  for (var n = 0; n < 2000; n++) orders[n] = 3;\n"
    "  while (rounds--) orders.forEach(function (order) { checksum += order; });\n"
    "  return checksum;\n"
    "})";
#else
static const char program[] =
    "(function (rounds) {\n"
    "  function paths(n) { return n < 2 ? 1 : paths(n - 1) + paths(n - 2); }\n"
    "  var checksum = 0;\n"
    "  while (rounds--) {\n"
    "    var orders = [];\n"
    "    for (var n = 0; n < 2000; n++) orders.push({ key: n * 4099 % 2011, item: 'sku' + n });\n"
    "    JSON.parse(JSON.stringify(orders)).forEach(function (order) {\n"
    "      checksum += order.item.replace(/\\d/g, '').length;\n"
    "    });\n"
    "    try { undefined.field; } catch (error) { checksum += paths(20); }\n"
    "  }\n"
    "  return checksum;\n"
    "})";
#endif

static long rounds;

static void *interpret(void *unused)
{
    duk_context *context = duk_create_heap_default();
    duk_eval_string(context, program);
    duk_push_number(context, (double)rounds);
    duk_call(context, 1);
    CHECK(duk_get_number(context, -1) == (double)rounds * (2000 * 3 + 10946));
    duk_destroy_heap(context);
    return unused;
}

int main(int argc, char **argv)
{
    rounds = NUMBER(2, 40);
    run_threads(NUMBER(1, 2), interpret);
    return 0;
}
