// Usage: app THREADS ROUNDS.  In each round a thread builds a JSON document with nlohmann-json,
// prints it, parses the text and compares the two: many calls of small template instances.
#include "workload.h"

#include <nlohmann/json.hpp>

using nlohmann::json;

static const int records = 100;
static long rounds;

static json make_document()
{
    json document = json::array();
    for (int i = 0; i < records; i++)
        document.push_back({{"number", i},
                            {"name", "record " + std::to_string(i)},
                            {"even", i % 2 == 0},
                            {"place", {{"x", i * 0.25}, {"y", -i}}},
                            {"tags", {"red", "green", nullptr}}});
    return document;
}

KEEP void round_trip()
{
    const json document = make_document();
    CHECK(json::parse(document.dump()) == document);
}

static void *work(void *unused)
{
    for (long i = 0; i < rounds; i++)
        round_trip();
    return unused;
}

int main(int argc, char **argv)
{
    rounds = NUMBER(2, 1);
    run_threads(NUMBER(1, 1), work);
    return 0;
}
