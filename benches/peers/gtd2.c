/* GTD2 with D features fixed at compile time, alias sampling and a table of step sizes.
 *
 * With WAYS = 1 it is the loop that one writes by hand. With more, that many trajectories take
 * turns, so that one's dot products overlap the next one's. */
#include "common.h"

static inline void step(const Problem p, Trajectory *restrict w, double alpha) {
    uint64_t bits = draw(w);
    long column = w->state * COLUMNS + ((bits >> 32) * COLUMNS >> 32);
    long edge = 2 * column + ((uint32_t)bits >= p.cuts[column]);
    const double *restrict phi = p.features + D * w->state;
    w->state = p.nexts[edge];
    const double *restrict next = p.features + D * w->state;

    double psi[D], h = 0, delta = p.rewards[edge], x_x = 0, y_y = 0;
    for (int j = 0; j < D; j++) {
        psi[j] = phi[j] - p.gamma * next[j];
        h += phi[j] * w->y[j];
        delta -= psi[j] * w->x[j];
    }
    double along_psi = alpha * p.rhos[edge] * h, along_phi = alpha * (p.rhos[edge] * delta - h);
    for (int j = 0; j < D; j++) {
        w->sum_x[j] += alpha * w->x[j], w->sum_y[j] += alpha * w->y[j];
        w->x[j] += along_psi * psi[j], w->y[j] += along_phi * phi[j];
        x_x += w->x[j] * w->x[j], y_y += w->y[j] * w->y[j];
    }
    project(w->x, x_x, p.radius_x);
    project(w->y, y_y, p.radius_y);
}

void run(long count, long steps, double gamma, double radius_x, double radius_y,
         const uint32_t *cuts, const int32_t *nexts, const double *rhos, const double *rewards,
         const double *features, const double *alphas, const int32_t *first_states,
         const uint64_t (*seeds)[4], double (*sums)[2 * D]) {
    const Problem p = {gamma, radius_x, radius_y, cuts, nexts, rhos, rewards, features};
    for (long i = 0; i < count; i += WAYS) {
        Trajectory ways[WAYS];
        for (int k = 0; k < WAYS; k++) {
            const uint64_t *s = seeds[i + k];
            ways[k] = (Trajectory){.a = s[0], s[1], s[2], s[3], first_states[i + k]};
        }
        for (long t = 0; t < steps; t++)
            for (int k = 0; k < WAYS; k++) step(p, &ways[k], alphas[t]);
        for (int k = 0; k < WAYS; k++)
            for (int j = 0; j < D; j++)
                sums[i + k][j] = ways[k].sum_x[j], sums[i + k][D + j] = ways[k].sum_y[j];
    }
}
