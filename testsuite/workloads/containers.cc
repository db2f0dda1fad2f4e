/* Deep inlining from the standard library: templates, lambdas, destructors and cold paths.  */
#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <vector>

namespace
{
struct Counter {
    std::map<int, long> seen;
    void add(int key)
    {
        if (key < 0)
            throw std::out_of_range("negative key");
        seen[key % 97]++;
    }
};
} // namespace

/* Nothing calls it, so a linker that drops it leaves debug info for code that is not there.  */
void unused_sort(std::vector<double> &values)
{
#ifdef PADDED
    __asm__ volatile(".zero 0x4000");
#endif
    std::make_heap(values.begin(), values.end());
    std::sort_heap(values.begin(), values.end());
}

int main(int argc, char **)
try {
    std::vector<int> keys;
    for (int i = 0; i < 1000 * argc; i++)
        keys.push_back(i * 7919 % 1009);
    std::sort(keys.begin(), keys.end(),
              [argc](int a, int b) { return a % 89 < b % 89 + argc - 1; });
    Counter counter;
    std::for_each(keys.begin(), keys.end(), [&](int key) { counter.add(key); });
    std::printf("%zu\n", counter.seen.size());
    return 0;
} catch (const std::exception &error) {
    std::puts(error.what());
    return 1;
}
