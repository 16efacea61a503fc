/* Prints the fused multiply-adds of doubles that one core can make in a second. */
#include <stdio.h>
#include <time.h>

#ifdef __AVX512F__
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
/* Enough independent sums to fill both pipelines, and few enough to stay in registers. */
enum { SUMS = 12, ROUNDS = 100000000 };

typedef double Vector __attribute__((vector_size(8 * LANES)));

int main(void) {
    volatile double half = 0.5, kept;
    Vector factor = half + (Vector){0}, sums[SUMS];
    for (int k = 0; k < SUMS; k++) sums[k] = factor * (double)k;
    clock_t began = clock();
    for (long round = 0; round < ROUNDS; round++)
        for (int k = 0; k < SUMS; k++) sums[k] = sums[k] * factor + factor;
    for (int k = 0; k < SUMS; k++) kept = sums[k][0];
    printf("%g\n", (double)ROUNDS * SUMS * LANES * CLOCKS_PER_SEC / (clock() - began));
    return kept != 1;
}
