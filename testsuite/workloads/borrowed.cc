// Spends its time in code that is inlined from system headers, and prints how much.
#include "workload.h"

#include <algorithm>
#include <vector>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#define INLINED inline __attribute__((always_inline))

static std::vector<float> numbers(4096, 1.0F);
static volatile float sink;

extern "C" {

__attribute__((noinline)) void vectors(void)
{
#ifdef __SSE__
    __m128 x = _mm_set1_ps(sink), y = _mm_set1_ps(numbers[0]);
    // clang-format off
    for (int i = 0; i < 200000; i++) x = _mm_add_ps(_mm_mul_ps(x, y), y); /* intrinsics */
    // clang-format on
    sink = _mm_cvtss_f32(x);
#endif
}

INLINED float greatest(void)
{
    return *std::max_element(numbers.begin(), numbers.end()); /* algorithm */
}

__attribute__((noinline)) void searches(void)
{
    for (int i = 0; i < 50; i++)
        sink = greatest();
}

__attribute__((noinline)) void called(float number)
{
    sink = number;
}

INLINED void melted(float number)
{
    sink = number;
}

// The standard library calls back: once into a real function, and once into an inlined one.
INLINED void visit_all(void)
{
    std::for_each(numbers.begin(), numbers.end(), called);
    std::for_each(numbers.begin(), numbers.end(), [](float number) { melted(number); });
}

__attribute__((noinline, flatten)) void visits(void)
{
    visit_all();
}
}

static double repeat(void (*function)(void), double seconds)
{
    double start = THREAD_CPU();
    FOR_SECONDS(seconds) function();
    return THREAD_CPU() - start;
}

int main(int argc, char **)
{
    visits();
    if (argc > 1)
        return 0;
    printf("vectors %f\n", repeat(vectors, 0.2));
    printf("searches %f\n", repeat(searches, 0.2));
}
