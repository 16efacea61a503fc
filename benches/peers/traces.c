/* A rule with a trace, as one writes it by hand. D, RULE, LAMBDA and whether it PROJECTS are fixed at
 * compile time, so it does only that rule's work. The problem has no episodes, so no trace is reset. */
#include "common.h"

enum { TD, ETD, TDC, HTD, GTD2, GTD2_MP };

static inline double dot(const double *u, const double *v) {
    double sum = 0;
    for (int j = 0; j < D; j++) sum += u[j] * v[j];
    return sum;
}

typedef struct {
    double rho, reward;
    const double *restrict phi, *restrict next, *restrict g, *restrict u;
} Sample;

/* Moves x and y along the directions at another point. */
static inline void move(const Problem p, const Sample s, double alpha, const double *at_x,
                        const double *at_y, double *x, double *y) {
    double delta = s.reward;
    for (int j = 0; j < D; j++) delta -= (s.phi[j] - p.gamma * s.next[j]) * at_x[j];
    double h = dot(s.phi, at_y), e_y = s.rho * dot(s.g, at_y), u_y = dot(s.u, at_y);
    double td = alpha * s.rho * delta, correction = alpha * p.gamma * (1 - LAMBDA) * e_y;
    for (int j = 0; j < D; j++) {
        double psi = s.phi[j] - p.gamma * s.next[j];
        if (RULE <= ETD) x[j] += td * s.g[j];
        if (RULE == TDC) x[j] += td * s.g[j] - correction * s.next[j];
        if (RULE == HTD) x[j] += td * s.g[j] + alpha * (e_y - u_y) * psi;
        if (RULE >= GTD2) x[j] += alpha * s.rho * h * s.phi[j] - correction * s.next[j];
        if (RULE == HTD) y[j] += td * s.g[j] - alpha * u_y * psi;
        else if (RULE > ETD) y[j] += td * s.g[j] - alpha * h * s.phi[j];
    }
    if (PROJECTS) project(x, dot(x, x), p.radius_x);
    if (PROJECTS && RULE > ETD) project(y, dot(y, y), p.radius_y);
}

void run(long count, long steps, double gamma, double radius_x, double radius_y,
         const uint32_t *cuts, const int32_t *nexts, const double *rhos, const double *rewards,
         const double *features, const double *alphas, const int32_t *first_states,
         const uint64_t (*seeds)[4], double (*sums)[2 * D]) {
    const Problem p = {gamma, radius_x, radius_y, cuts, nexts, rhos, rewards, features};
    for (long i = 0; i < count; i++) {
        Trajectory w = {.a = seeds[i][0], seeds[i][1], seeds[i][2], seeds[i][3], first_states[i]};
        double g[D] = {0}, u[D] = {0}, f = 0, rho = 0;
        for (long t = 0; t < steps; t++) {
            uint64_t bits = draw(&w);
            long column = w.state * COLUMNS + ((bits >> 32) * COLUMNS >> 32);
            long edge = 2 * column + ((uint32_t)bits >= cuts[column]);
            const double *phi = features + D * w.state;
            w.state = nexts[edge];

            f = 1 + gamma * rho * f;
            double m = RULE == ETD ? LAMBDA + (1 - LAMBDA) * f : 1;
            for (int j = 0; j < D; j++) {
                g[j] = gamma * LAMBDA * rho * g[j] + m * phi[j];
                if (RULE == HTD) u[j] = gamma * LAMBDA * u[j] + phi[j];
                w.sum_x[j] += alphas[t] * w.x[j];
                if (RULE > ETD) w.sum_y[j] += alphas[t] * w.y[j];
            }
            rho = rhos[edge];

            const Sample s = {rho, rewards[edge], phi, features + D * w.state, g, u};
            if (RULE == GTD2_MP) {
                double x[D], y[D];
                memcpy(x, w.x, sizeof x), memcpy(y, w.y, sizeof y);
                move(p, s, alphas[t], x, y, x, y);
                move(p, s, alphas[t], x, y, w.x, w.y);
            } else {
                move(p, s, alphas[t], w.x, w.y, w.x, w.y);
            }
        }
        for (int j = 0; j < D; j++) sums[i][j] = w.sum_x[j], sums[i][D + j] = w.sum_y[j];
    }
}
