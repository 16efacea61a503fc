//! The five terms of the paper's equation (3), added up along real trajectories.

use std::collections::VecDeque;

use lanes::{LANES, Wide, each};
use linalg::{add_scaled, difference, dot, norm};
use sampler::{Sampler, Walk};
use solver::{Domain, Objective, STRIDE, Schedule};

use super::{Inequality, ValueLemmas};
use crate::{Lipschitz, Theorem1};
use report::Form::{Corrected, Printed, Sound};

/// A run of the iteration, and the τ at which to take its proof apart.
pub struct Proof<'a> {
    /// The problem.
    pub objective: &'a Objective,
    /// The balls.
    pub domain: Domain,
    /// z[1].
    pub start: &'a [f64],
    /// The step sizes.
    pub schedule: Schedule,
    /// T.
    pub horizon: u64,
    /// τ, from 1 to T/2.
    pub tau: u64,
    /// The theorem, with the `sample` constants.
    pub theorem: &'a Theorem1,
    /// Lemmas 11 and 12, where they apply.
    pub value_lemmas: Option<ValueLemmas<'a>>,
}

/// What one trajectory shows.
pub struct Path {
    /// (a) to (e), at the z that maximises the whole.
    pub terms: [f64; 5],
    /// Σ α (z[t] − z)ᵀ g(z[t]) at that z, added up on its own.
    pub total: f64,
    /// Γ · Err(z̄).
    pub weighted_gap: f64,
    /// The inequalities that are claimed of every path.
    pub claims: Vec<Inequality>,
}

impl Proof<'_> {
    /// Follows the eight trajectories of a walk.
    pub fn follow(&self, sampler: &Sampler, mut walk: Walk) -> [Path; LANES] {
        let (mut ahead, mut now, mut later) =
            (walk.clone(), [[0; LANES]; STRIDE], [[0; LANES]; STRIDE]);
        (0..self.tau).for_each(|_| sampler.draw(&mut ahead, &mut later[..1]));
        let mut ledgers = each(|_| Ledger::new(self));
        for done in (0..self.horizon).step_by(STRIDE) {
            sampler.draw(&mut walk, &mut now);
            sampler.draw(&mut ahead, &mut later);
            for (t, (now, later)) in (done + 1..=self.horizon).zip(now.iter().zip(&later)) {
                let alphas = [t, t + 1].map(|t| self.schedule.alpha(t));
                for (lane, ledger) in ledgers.iter_mut().enumerate() {
                    ledger.step(t, alphas, [now[lane] as usize, later[lane] as usize]);
                }
            }
        }
        ledgers.map(Ledger::close)
    }

    /// The bound on (b): Lemma 6's on a quantile, or with no δ Lemma 8's on the mean.
    pub fn bound_on_b(&self, delta: Option<f64>) -> f64 {
        let steps = if delta.is_some() { self.horizon } else { self.horizon - self.tau };
        let (alpha, eta) = (self.schedule.alpha(1), self.theorem.eta.at(self.tau));
        let [.., bias, _, deviation] =
            self.theorem.terms(alpha, self.schedule.sums(steps), self.tau, eta, delta);
        bias + deviation
    }

    fn gap(&self, z: &[f64]) -> f64 {
        self.objective.gap(&Vec::from_iter(z.iter().copied().map(Wide::splat)), self.domain).0[0]
    }

    fn project(&self, z: &mut [f64]) {
        let (x, y) = z.split_at_mut(self.objective.primal());
        self.domain.project(x, y);
    }
}

/// Σ α (p[t] − z)ᵀ q[t], as a function of z.
#[derive(Clone)]
struct Regret {
    at_zero: f64,
    slope: Vec<f64>,
}

impl Regret {
    fn add(&mut self, alpha: f64, p: &[f64], q: &[f64]) {
        self.at_zero += alpha * dot(p, q);
        add_scaled(&mut self.slope, -alpha, q);
    }

    fn at(&self, z: &[f64]) -> f64 {
        self.at_zero + dot(&self.slope, z)
    }

    fn maximiser(&self, proof: &Proof) -> Vec<f64> {
        let (x, y) = self.slope.split_at(proof.objective.primal());
        let on_sphere = |half: &[f64], radius: f64| {
            let length = norm(half).max(f64::MIN_POSITIVE);
            Vec::from_iter(half.iter().map(|entry| radius * (entry / length)))
        };
        [on_sphere(x, proof.domain.x), on_sphere(y, proof.domain.y)].concat()
    }
}

/// The running sums of one trajectory.
struct Ledger<'a> {
    proof: &'a Proof<'a>,
    z: Vec<f64>,
    v: Vec<f64>,
    weighted_z: Vec<f64>,
    step_sum: f64,
    /// (a), (d), (e) and the whole.
    regrets: [Regret; 4],
    b: f64,
    c: f64,
    /// α and αz at the last τ steps, for Lemma 3.
    recent: VecDeque<(f64, Vec<f64>)>,
    drift: [Inequality; 2],
    value: Vec<Inequality>,
}

impl<'a> Ledger<'a> {
    fn new(proof: &'a Proof<'a>) -> Self {
        let zero = vec![0.0; proof.start.len()];
        Self {
            proof,
            z: proof.start.to_vec(),
            v: proof.start.to_vec(),
            regrets: std::array::from_fn(|_| Regret { at_zero: 0.0, slope: zero.clone() }),
            weighted_z: zero,
            step_sum: 0.0,
            b: 0.0,
            c: 0.0,
            recent: VecDeque::new(),
            drift: [Printed, Corrected]
                .map(|form| Inequality::new("3", "drift of the iterate", form, 0.0, 0.0)),
            value: Vec::new(),
        }
    }

    /// Step t, given α[t] and α[t+1], and ξ[t] and ξ[t+τ].
    fn step(&mut self, t: u64, [alpha, next_alpha]: [f64; 2], [sample, later]: [usize; 2]) {
        let Proof { objective, horizon, tau, .. } = *self.proof;
        let ([a, d, e, whole], z, v) = (&mut self.regrets, &mut self.z, &mut self.v);
        let [mut g, mut g_now, mut g_later] = std::array::from_fn(|_| vec![0.0; z.len()]);
        objective.mean.gradient(z, &mut g);
        objective.gradient(z, sample, &mut g_now);
        whole.add(alpha, z, &g);
        if t <= horizon - tau {
            objective.gradient(z, later, &mut g_later);
            let (w, delta) = (difference(z, v), difference(&g, &g_now));
            a.add(alpha, z, &g_now);
            self.b += alpha * (dot(&w, &g) - dot(&w, &g_later));
            self.c += alpha * (dot(&w, &g_later) - dot(&w, &g_now));
            d.add(alpha, v, &delta);
            add_scaled(v, -alpha, &delta);
            self.proof.project(v);
        } else {
            e.add(alpha, z, &g);
        }
        self.step_sum += alpha;
        add_scaled(&mut self.weighted_z, alpha, z);
        self.recent.push_back((alpha, z.iter().map(|z| alpha * z).collect()));
        add_scaled(z, -alpha, &g_now);
        self.proof.project(z);

        self.check_drift(next_alpha);
        if t.is_power_of_two() || t == horizon {
            self.check_value();
        }
    }

    /// Lemma 3, over one step and over the τ steps that the proof uses it for.
    fn check_drift(&mut self, alpha: f64) {
        let (d, l1, last) =
            (self.proof.theorem.diameter, self.proof.theorem.constants.l1, self.recent.len() - 1);
        for lag in [0, last] {
            let (then, weighted) = &self.recent[last - lag];
            let squares = weighted.iter().zip(&self.z).map(|(old, z)| (old - alpha * z).powi(2));
            let measured = squares.sum::<f64>().sqrt();
            for (claim, steps) in self.drift.iter_mut().zip([lag, lag + 1]) {
                let bound = d * (then - alpha) + l1 * steps as f64 * then * then;
                claim.worsen(Inequality { measured, bound, ..*claim });
            }
        }
        if self.recent.len() as u64 == self.proof.tau {
            self.recent.pop_front();
        }
    }

    fn check_value(&mut self) {
        let Some(lemmas) = &self.proof.value_lemmas else { return };
        let average = self.average();
        let claims = lemmas.at(&average[..self.proof.objective.primal()], self.proof.gap(&average));
        if self.value.is_empty() {
            self.value = claims;
        } else {
            self.value.iter_mut().zip(claims).for_each(|(worst, claim)| worst.worsen(claim));
        }
    }

    fn average(&self) -> Vec<f64> {
        self.weighted_z.iter().map(|z| z / self.step_sum).collect()
    }

    fn close(self) -> Path {
        let (proof, [a, d, e, whole]) = (self.proof, &self.regrets);
        let Theorem1 { diameter, constants: Lipschitz { l1, l2 }, .. } = *proof.theorem;
        let s = |lags: u64| proof.schedule.sums(proof.horizon - lags * proof.tau).squares;
        let (tau, z) = (proof.tau as f64, whole.maximiser(proof));
        let edge = tau * diameter * l1 * proof.schedule.alpha(1);
        let most = |term: &Regret| term.at(&term.maximiser(proof));
        let terms = [
            Inequality::new(
                "4",
                "term (a)",
                Sound,
                most(a),
                0.5 * diameter * diameter + 0.5 * l1 * l1 * s(1),
            ),
            Inequality::new(
                "5",
                "term (d)",
                Sound,
                most(d),
                0.5 * diameter * diameter + 2.0 * l1 * l1 * s(1),
            ),
            Inequality::new(
                "7",
                "term (c)",
                Sound,
                self.c,
                2.0 * l1 * tau * (diameter * l2 + 3.0 * l1) * s(2) + 5.0 * edge,
            ),
            Inequality::new("(e)", "term (e)", Sound, most(e), edge),
        ];
        Path {
            terms: [a.at(&z), self.b, self.c, d.at(&z), e.at(&z)],
            total: whole.at(&z),
            weighted_gap: self.step_sum * proof.gap(&self.average()),
            claims: [&self.drift[..], &terms, &self.value].concat(),
        }
    }
}
