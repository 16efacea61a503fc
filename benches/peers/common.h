/* The problem, a trajectory, its random bits and its projection. */
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    double gamma, radius_x, radius_y;
    const uint32_t *cuts;
    const int32_t *nexts;
    const double *rhos, *rewards, *features;
} Problem;

typedef struct {
    _Alignas(64) double x[D], y[D], sum_x[D], sum_y[D];
    uint64_t a, b, c, d;
    long state;
} Trajectory;

static inline uint64_t rotate(uint64_t word, int by) { return word << by | word >> (64 - by); }

/* xoshiro256++. */
static inline uint64_t draw(Trajectory *w) {
    uint64_t bits = rotate(w->a + w->d, 23) + w->a, ac = w->a ^ w->c, bd = w->b ^ w->d;
    w->c = ac ^ w->b << 17, w->a ^= bd, w->b ^= ac, w->d = rotate(bd, 45);
    return bits;
}

static inline void project(double *z, double squared_norm, double radius) {
    if (squared_norm <= radius * radius) return;
    double factor = radius / sqrt(squared_norm);
    for (int j = 0; j < D; j++) z[j] *= factor;
}
