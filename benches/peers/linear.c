/* gda, or with HAS_Y = 0 lsa, with D entries fixed at compile time. The next state is uniform. */
#include "common.h"

typedef struct {
    double a[D][D], m[D][D], n[D][D], b[D];
} State;

static inline void step(const State *restrict s, Trajectory *restrict w, double alpha, double radius) {
    double gx[D], gy[D], x_x = 0, y_y = 0;
    for (int i = 0; i < D; i++) {
        gx[i] = 0, gy[i] = -s->b[i];
        for (int j = 0; j < D; j++) gy[i] += s->a[i][j] * w->x[j];
        for (int j = 0; HAS_Y && j < D; j++) gy[i] += s->m[i][j] * w->y[j], gx[i] += s->n[i][j] * w->x[j];
    }
    for (int i = 0; HAS_Y && i < D; i++)
        for (int j = 0; j < D; j++) gx[j] -= s->a[i][j] * w->y[i];
    for (int j = 0; j < D; j++) {
        w->sum_x[j] += alpha * w->x[j];
        w->x[j] -= alpha * (HAS_Y ? gx[j] : gy[j]);
        x_x += w->x[j] * w->x[j];
        if (!HAS_Y) continue;
        w->sum_y[j] += alpha * w->y[j];
        w->y[j] -= alpha * gy[j];
        y_y += w->y[j] * w->y[j];
    }
    project(w->x, x_x, radius);
    if (HAS_Y) project(w->y, y_y, radius);
}

void run(long count, long steps, long states, double radius, const State *table, const double *alphas,
         const uint64_t (*seeds)[4], double (*sums)[2 * D]) {
    for (long i = 0; i < count; i++) {
        Trajectory w = {.a = seeds[i][0], seeds[i][1], seeds[i][2], seeds[i][3]};
        for (long t = 0; t < steps; t++) step(&table[(draw(&w) >> 32) * states >> 32], &w, alphas[t], radius);
        memcpy(sums[i], w.sum_x, sizeof w.sum_x), memcpy(sums[i] + D, w.sum_y, sizeof w.sum_y);
    }
}
